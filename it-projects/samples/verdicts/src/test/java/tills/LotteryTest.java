package tills;

import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.File;
import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LotteryTest {
    /** So that the search sees exactly one failure at first, only the first JVM starts with a blank. */
    private static int next = markDraws() ? 0 : 1;

    @Test
    void neverDrawsABlank() {
        int ticket = next;
        next = new Random().nextInt(5);
        assertNotEquals(0, ticket);
    }

    private static boolean markDraws() {
        File draws = new File("../draws");
        try (Writer more = new FileWriter(draws, true)) {
            more.write('x');
            return draws.length() == 0;
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }
}
