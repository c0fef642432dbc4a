package habits;

import static org.junit.Assert.assertEquals;

import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** The names of these tests come from the order of a set, which must therefore be left alone. */
@RunWith(Parameterized.class)
public class ParametersTest {
    @Parameterized.Parameter
    public String word;

    @Parameterized.Parameters(name = "{index} {0}")
    public static List<String> words() {
        return new HashSet<>(Arrays.asList("one", "two")).stream().collect(Collectors.toList());
    }

    @Test
    public void isShort() {
        assertEquals(3, word.length());
    }
}
