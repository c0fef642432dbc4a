package unlucky;

import java.time.LocalDate;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

class Dates {
    static boolean inOrder(LocalTime first, LocalTime second) {
        return first.isBefore(second);
    }

    static LocalDate anniversary(LocalDate day) {
        return LocalDate.of(day.getYear() + 1, day.getMonth(), day.getDayOfMonth());
    }

    static String year(LocalDate day) {
        return DateTimeFormatter.ofPattern("YYYY", Locale.US).format(day);
    }
}
