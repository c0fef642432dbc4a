package radio

import io.mockk.every
import io.mockk.mockkObject
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.BeforeAll
import org.junit.jupiter.api.Test

class ForecastTest {
    @Test
    fun `is rain`() = assertEquals("rain", Weather.today())
}

class WeatherTest {
    @Test
    fun `can be sunny`() = assertEquals("sun", Weather.today())

    companion object {
        @JvmStatic
        @BeforeAll
        fun bringTheSun() {
            mockkObject(Weather)
            every { Weather.today() } returns "sun"
        }
    }
}
