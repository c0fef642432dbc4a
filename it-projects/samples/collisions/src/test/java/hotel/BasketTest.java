package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BasketTest {
    private static List<String> towels;

    @BeforeEach
    void empty() {
        towels = new ArrayList<>();
    }

    @ParameterizedTest
    @ValueSource(strings = {"red", "blue"})
    void holdsOne(String towel) {
        towels.add(towel);
        assertEquals(Collections.singletonList(towel), towels);
    }
}
