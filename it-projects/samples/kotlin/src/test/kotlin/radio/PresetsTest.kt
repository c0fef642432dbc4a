package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class PresetsTest {
    @Test
    fun `are empty at first`() {
        assertEquals(0, Presets.all().size)
    }

    @Test
    fun `keep a station`() {
        Presets.add("jazz")
        assertEquals("jazz", Presets.all().last())
    }
}
