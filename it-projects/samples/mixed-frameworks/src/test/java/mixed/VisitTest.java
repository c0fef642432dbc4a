package mixed;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VisitTest {
    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void comesInPairs(int visitors) {
        assertEquals(0, visitors % 2);
    }

    @Nested
    class AtTheDoor {
        @ParameterizedTest
        @ValueSource(ints = {0, 1})
        void walksIn(int keys) {
            assertTrue(keys > 0 || !Office.locked);
        }
    }

    @Nested
    class AtTheDesk {
        @Test
        void switchesLanguage() {
            Office.language = "fr";
            assertEquals("fr", Office.language);
        }
    }
}
