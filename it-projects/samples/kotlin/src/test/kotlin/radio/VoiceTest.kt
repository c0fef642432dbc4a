package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.parallel.Execution
import org.junit.jupiter.api.parallel.ExecutionMode

@Execution(ExecutionMode.CONCURRENT)
class VoiceTest {
    @Test
    fun `is calm`() {
        assertEquals(null, System.getProperty("radio.voice"))
    }

    @Test
    fun `can shout`() {
        System.setProperty("radio.voice", "loud")
        try {
            assertEquals("loud", System.getProperty("radio.voice"))
        } finally {
            System.clearProperty("radio.voice")
        }
    }
}
