package habits;

import static org.junit.Assert.assertEquals;

import java.nio.charset.StandardCharsets;
import java.text.NumberFormat;
import java.text.ParseException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.junit.Test;

public class TextTest {
    @Test
    public void namesItsZoneLocaleAndCharset() {
        DateTimeFormatter format = DateTimeFormatter.ofPattern("d MMMM", Locale.ENGLISH).withZone(ZoneOffset.UTC);
        assertEquals("1 JANUARY", format.format(Instant.EPOCH).toUpperCase(Locale.ROOT));
        assertEquals(2, "é".getBytes(StandardCharsets.UTF_8).length);
    }

    @Test
    public void readsBackWhatItWroteUnderAnyDefault() throws ParseException {
        assertEquals(1234.5, NumberFormat.getInstance().parse(NumberFormat.getInstance().format(1234.5)));
        Instant now = Instant.now();
        assertEquals(now, now.atZone(ZoneId.systemDefault()).toInstant());
    }
}
