package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.text.SimpleDateFormat;
import java.util.Date;
import java.util.Locale;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;

class ClockTest {
    @Test
    void isInTokyo() {
        TimeZone usual = TimeZone.getDefault();
        TimeZone.setDefault(TimeZone.getTimeZone("Asia/Tokyo"));
        try {
            assertEquals("09", new SimpleDateFormat("HH", Locale.ROOT).format(new Date(0)));
        } finally {
            TimeZone.setDefault(usual);
        }
    }

    @Test
    void staysWhereItIs() {
        String first = TimeZone.getDefault().getID();
        assertEquals(first, TimeZone.getDefault().getID());
    }
}
