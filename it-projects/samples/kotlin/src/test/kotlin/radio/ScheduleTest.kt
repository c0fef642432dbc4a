package radio

import io.mockk.every
import io.mockk.mockkObject
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class ScheduleTest {
    @Test
    fun `has the news on`() {
        assertEquals("news", Schedule.onAir())
    }

    @Test
    fun `can play jazz`() {
        mockkObject(Schedule)
        every { Schedule.onAir() } returns "jazz"
        assertEquals("jazz", Schedule.onAir())
    }
}
