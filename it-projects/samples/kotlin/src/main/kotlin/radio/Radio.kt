package radio

import kotlin.concurrent.thread

var band = "FM"

object Radio {
    var volume = 5
}

object Presets {
    private val stations = mutableListOf<String>()

    fun add(station: String) {
        stations += station
    }

    fun all(): List<String> = stations.toList()

    fun clear() = stations.clear()
}

class Aerial {
    fun reach() = 10 * gain

    companion object {
        internal var gain = 1
    }
}

object Schedule {
    fun onAir() = "news"
}

fun signal() = 3

class Recorder {
    @Volatile
    var takes = 0

    fun record() {
        thread { takes += 1 }
    }
}
