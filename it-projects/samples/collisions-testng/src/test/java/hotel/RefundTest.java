package hotel;

import static org.testng.Assert.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.testng.annotations.Test;

public class RefundTest {
    @Test
    public void isReadBack() throws IOException {
        Path bill = Paths.get("target/bill.txt");
        Files.createDirectories(bill.getParent());
        Files.write(bill, Arrays.asList("-3"));
        assertEquals(Files.readAllLines(bill), Arrays.asList("-3"));
    }
}
