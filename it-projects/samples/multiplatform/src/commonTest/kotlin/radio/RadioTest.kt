package radio

import kotlin.test.Test
import kotlin.test.assertEquals

class RadioTest {
    @Test
    fun startsAtHalfVolume() {
        assertEquals(5, Radio.volume)
    }

    @Test
    fun canBeMuted() {
        Radio.volume = 0
        assertEquals(0, Radio.volume)
    }
}
