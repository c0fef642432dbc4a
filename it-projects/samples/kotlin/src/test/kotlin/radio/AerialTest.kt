package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class AerialTest {
    @Test
    fun `reaches ten miles`() {
        assertEquals(10, Aerial().reach())
    }

    @Test
    fun `can be boosted`() {
        Aerial.gain = 3
        assertEquals(30, Aerial().reach())
    }
}
