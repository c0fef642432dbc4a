package radio

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class ArchiveTest {
    @Test
    fun `is empty at first`() = assertEquals(0, Archive.size())

    @Test
    fun `stores a show`() = Archive.store("jazz")
}
