package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class RefundTest {
    @Test
    void isReadBack() throws IOException {
        Path bill = Paths.get("target/bill.txt");
        Files.createDirectories(bill.getParent());
        synchronized (Desk.class) {
            Files.write(bill, Arrays.asList("-3"));
            assertEquals(Arrays.asList("-3"), Files.readAllLines(bill));
        }
    }
}
