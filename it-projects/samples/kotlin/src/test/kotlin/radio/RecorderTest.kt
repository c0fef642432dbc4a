package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class RecorderTest {
    @Test
    fun `makes a take`() {
        val recorder = Recorder()
        recorder.record()
        Thread.sleep(100)
        assertEquals(1, recorder.takes)
    }
}
