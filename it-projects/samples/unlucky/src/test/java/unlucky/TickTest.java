package unlucky;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class TickTest {
    @Test
    void stampsTheSecond() {
        String stamp = Stamps.ofTheSecond();
        assertEquals("at-" + Instant.now().getEpochSecond(), stamp);
    }

    @Test
    void knowsTheMinute() {
        LocalTime now = LocalTime.now();
        assertEquals(now.getMinute(), Stamps.minute());
    }

    @Test
    void stampsTheMillisecond() {
        assertEquals(System.currentTimeMillis(), Stamps.millisecond());
    }

    @Test
    void knowsTheDay() {
        Desk desk = new Desk();
        assertEquals(LocalDate.now(), desk.today());
    }

    @Test
    void keepsTheDay() {
        List<LocalDate> days = Collections.singletonList(LocalDate.now());
        assertEquals(LocalDate.now(), days.get(0));
    }

    @Test
    void makesTwoIds() {
        String first = String.format("%d", Stamps.nextId());
        assertNotEquals(first, String.format("%d", Stamps.nextId()));
    }
}
