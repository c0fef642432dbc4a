package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class RegionTest {
    @Test
    fun `has no region`() {
        assertEquals(null, System.getProperty("radio.region"))
    }

    @Test
    fun `takes a region`() {
        System.setProperty("radio.region", "north")
        assertEquals("north", System.getProperty("radio.region"))
    }
}
