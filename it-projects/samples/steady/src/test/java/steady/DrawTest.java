package steady;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.security.SecureRandom;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

class DrawTest {
    private static final Set<UUID> IDS = ConcurrentHashMap.newKeySet();

    @Test
    void aSeededGeneratorGivesItsOwnNumbers() {
        assertEquals(-1170105035, new Random(42).nextInt());
        assertEquals(new SplittableRandom(1).nextLong(), new SplittableRandom(1).nextLong());
        Random reseeded = new Random();
        reseeded.setSeed(42);
        assertEquals(-1170105035, reseeded.nextInt());
    }

    @Test
    void aSeededSecureGeneratorRepeatsItself() throws Exception {
        SecureRandom one = SecureRandom.getInstance("SHA1PRNG");
        SecureRandom other = SecureRandom.getInstance("SHA1PRNG");
        one.setSeed(7);
        other.setSeed(7);
        assertEquals(one.nextLong(), other.nextLong());
    }

    @Test
    void twoGeneratorsWithOneTimeAsTheirSeedAgree() {
        long seed = System.nanoTime();
        assertEquals(new Random(seed).nextLong(), new Random(seed).nextLong());
    }

    @RepeatedTest(3)
    void noIdComesTwice() {
        assertTrue(IDS.add(UUID.randomUUID()));
    }

    @Test
    void twoGeneratorsDiffer() {
        assertNotEquals(new Random().nextLong(), new Random().nextLong());
    }

    @Test
    void sortingUndoesAShuffle() {
        List<Integer> numbers = Arrays.asList(1, 2, 3, 4);
        Collections.shuffle(numbers);
        Collections.sort(numbers);
        assertEquals(Arrays.asList(1, 2, 3, 4), numbers);
    }

    @Test
    void aCoinIsRoughlyFair() {
        long heads = ThreadLocalRandom.current().ints(2000, 0, 2).sum();
        assertTrue(Math.abs(heads - 1000) < 200);
    }
}
