package radio

import java.util.concurrent.atomic.AtomicLong
import kotlin.concurrent.thread

private var requests = 0

fun request() = ++requests

object Archive {
    private val shows = mutableMapOf<String, Int>()

    fun store(show: String) {
        shows[show] = 1
    }

    fun size() = shows.size
}

object Weather {
    fun today() = "rain"
}

class Meter {
    val listeners = AtomicLong()

    fun tuneIn() {
        thread { listeners.incrementAndGet() }
    }
}
