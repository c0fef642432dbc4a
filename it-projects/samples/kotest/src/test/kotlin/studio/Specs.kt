package studio

import io.kotest.core.config.AbstractProjectConfig
import io.kotest.core.spec.style.StringSpec

var openings = 0
var isOnAir = false

class Config : AbstractProjectConfig() {
    override suspend fun beforeProject() {
        openings++
    }
}

class DoorSpec : StringSpec({ "is opened once" { check(openings == 1) } })

class LampSpec : StringSpec({ "is off" { check(!isOnAir) } })

class ShowSpec : StringSpec({ "goes on air" { isOnAir = true } })

class WindowSpec : StringSpec({ "is opened once" { check(openings == 1) } })
