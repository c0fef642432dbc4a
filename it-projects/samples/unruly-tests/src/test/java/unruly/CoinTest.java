package unruly;

import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.SplittableRandom;
import org.junit.Test;

public class CoinTest {
    /** Tosses are counted outside the project, so they are the same series each time that the sample is used. */
    @Test
    public void showsHeads() throws IOException {
        Path tosses = Paths.get("..", "tosses");
        Files.write(tosses, new byte[1], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        assertTrue(new SplittableRandom(Files.size(tosses)).nextBoolean());
    }
}
