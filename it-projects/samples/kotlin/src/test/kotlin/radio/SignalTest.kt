package radio

import io.mockk.every
import io.mockk.mockkStatic
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class SignalTest {
    @Test
    fun `is strong`() {
        assertEquals(3, signal())
    }

    @Test
    fun `can be lost`() {
        mockkStatic(::signal)
        every { signal() } returns 0
        assertEquals(0, signal())
    }
}
