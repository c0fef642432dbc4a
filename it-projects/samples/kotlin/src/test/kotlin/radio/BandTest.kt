package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class BandTest {
    @Test
    fun `starts on FM`() {
        assertEquals("FM", band)
    }

    @Test
    fun `switches to AM`() {
        band = "AM"
        assertEquals("AM", band)
    }
}
