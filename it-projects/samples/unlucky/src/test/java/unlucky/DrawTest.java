package unlucky;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;

class DrawTest {
    private static final Random RANDOM = new Random();

    @Test
    void dividesByANumber() {
        int divisor = RANDOM.nextInt(1000);
        assertEquals(1, divisor / divisor);
    }

    @Test
    void aLetterIsOneField() {
        int letter = ThreadLocalRandom.current().nextInt(';', 'z');
        assertEquals(1, Fields.count("a" + (char) letter));
    }

    @Test
    void picksAName() {
        assertEquals("a", Fields.pick(Arrays.asList("a", "a")));
    }

    @Test
    void aTokenIsNeverZero() {
        assertNotEquals(0, new SecureRandom().nextInt(50));
    }

    @Test
    void anIdIsNoNumber() {
        assertFalse(UUID.randomUUID().toString().matches("0.*"));
    }

    @Test
    void isNearlyAlwaysSmall() {
        assertTrue(Math.random() < 0.99);
    }

    @Test
    void shufflingChangesTheOrder() {
        List<Integer> numbers = Arrays.asList(1, 2, 3, 4);
        Collections.shuffle(numbers);
        assertNotEquals(Arrays.asList(1, 2, 3, 4), numbers);
    }
}
