package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(ExecutionMode.SAME_THREAD)
class BasketTest {
    private static List<String> towels;

    @ParameterizedTest
    @ValueSource(strings = {"red", "blue"})
    void holdsOne(String towel) {
        towels = new ArrayList<>();
        towels.add(towel);
        assertEquals(1, towels.size());
    }
}
