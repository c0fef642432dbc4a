package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class BillTest {
    private static final Path BILL = Paths.get("target", "bill.txt");

    @Test
    void isReadBack() throws IOException {
        Files.createDirectories(BILL.getParent());
        Files.write(BILL, Arrays.asList("12"));
        assertEquals(Arrays.asList("12"), Files.readAllLines(BILL));
    }
}
