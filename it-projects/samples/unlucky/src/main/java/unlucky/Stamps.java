package unlucky;

import java.time.LocalDate;
import java.util.Calendar;
import java.util.Date;

class Stamps {
    static String ofTheSecond() {
        return "at-" + System.currentTimeMillis() / 1000;
    }

    static int minute() {
        return Calendar.getInstance().get(Calendar.MINUTE);
    }

    static long millisecond() {
        return new Date().getTime();
    }

    static long nextId() {
        return System.currentTimeMillis();
    }

    static boolean isValid(LocalDate until) {
        return LocalDate.now().isBefore(until);
    }
}
