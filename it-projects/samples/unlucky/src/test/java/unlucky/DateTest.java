package unlucky;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import org.junit.jupiter.api.Test;

class DateTest {
    @Test
    void anHourLaterIsLater() {
        LocalTime now = LocalTime.now();
        assertTrue(Dates.inOrder(now, now.plusHours(1)));
    }

    @Test
    void staysInItsHalfOfTheDay() {
        LocalTime now = LocalTime.now();
        assertTrue(now.getHour() >= 12 || now.plusMinutes(2).getHour() < 12);
    }

    @Test
    void isAWorkingDay() {
        LocalDate today = LocalDate.now();
        assertNotEquals(DayOfWeek.SUNDAY, today.getDayOfWeek());
    }

    @Test
    void aMonthLaterIsTheSameDay() {
        LocalDate today = LocalDate.now();
        assertEquals(today.getDayOfMonth(), today.plusMonths(1).getDayOfMonth());
    }

    @Test
    void printsTheYear() {
        LocalDate today = LocalDate.now();
        assertEquals(String.valueOf(today.getYear()), Dates.year(today));
    }

    @Test
    void hasAnAnniversary() {
        LocalDate today = LocalDate.now();
        assertTrue(Dates.anniversary(today).isAfter(today));
    }

    @Test
    void aDayHasTwentyFourHours() {
        ZonedDateTime now = ZonedDateTime.now();
        assertEquals(24, Duration.between(now, now.plusDays(1)).toHours());
    }

    /** The file holds a day that is still to come when the test is first run. */
    @Test
    void theLicenceIsValid() throws IOException {
        assertTrue(Stamps.isValid(LocalDate.parse(Files.readAllLines(Paths.get("licence")).get(0))));
    }
}
