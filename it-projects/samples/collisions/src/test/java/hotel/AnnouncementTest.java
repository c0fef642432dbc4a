package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class AnnouncementTest {
    @Test
    void isPrinted() {
        PrintStream usual = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true));
        try {
            Desk.announce("dinner");
        } finally {
            System.setOut(usual);
        }
        assertEquals("dinner", printed.toString().trim());
    }

    @Test
    void doesNotThrow() {
        Desk.announce("breakfast");
    }
}
