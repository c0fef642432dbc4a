package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class RadioTest {
    @Test
    fun `starts at half volume`() {
        assertEquals(5, Radio.volume)
    }

    @Test
    fun `can be muted`() {
        Radio.volume = 0
        assertEquals(0, Radio.volume)
    }
}
