package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class BillTest {
    @Test
    void isReadBack() throws IOException {
        Path bill = Paths.get("target/bill.txt");
        Files.createDirectories(bill.getParent());
        synchronized (Desk.class) {
            Files.write(bill, Arrays.asList("12"));
            assertEquals(Arrays.asList("12"), Files.readAllLines(bill));
        }
    }
}
