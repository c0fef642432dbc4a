package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class RequestTest {
    @Test
    fun `is the first`() = assertEquals(1, request())

    @Test
    fun `can be made`() {
        request()
    }
}
