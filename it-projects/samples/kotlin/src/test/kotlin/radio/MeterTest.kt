package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class MeterTest {
    @Test
    fun `counts a listener`() {
        val meter = Meter()
        meter.tuneIn()
        Thread.sleep(100)
        assertEquals(1, meter.listeners.get())
    }
}
