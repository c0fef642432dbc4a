package tills;

import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.File;
import java.io.FileWriter;
import java.io.IOException;
import java.io.Writer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class LotteryTest {
    /** So that the search sees a failure, the very first draw is the unlucky one. */
    private static boolean isFirstEver = markDraws();

    @Test
    void neverDrawsABlank() {
        int ticket = isFirstEver ? 0 : new Random().nextInt(10);
        isFirstEver = false;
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
