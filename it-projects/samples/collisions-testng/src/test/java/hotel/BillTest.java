package hotel;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.testng.annotations.Test;

public class BillTest {
    private static final Path BILL = Paths.get("target", "bill.txt");

    @Test
    public void isReadBack() throws IOException {
        Files.createDirectories(BILL.getParent());
        Files.write(BILL, Arrays.asList("12"));
        assertEquals(Files.readAllLines(BILL), Arrays.asList("12"));
    }
}
