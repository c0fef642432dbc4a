package library;

import static org.junit.Assert.assertEquals;

import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import org.junit.Test;

public class ReceiptTest {
    @Test
    public void showsTheFine() {
        assertEquals("1.50", String.format("%.2f", 1.5));
    }

    @Test
    public void showsTheDay() {
        LocalDate day = Instant.EPOCH.atZone(ZoneId.systemDefault()).toLocalDate();
        assertEquals(LocalDate.of(1970, 1, 1), day);
    }

    @Test
    public void fitsTheName() {
        assertEquals(7, "Brontë".getBytes().length);
    }
}
