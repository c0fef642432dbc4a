package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Locale;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class GermanPriceTest {
    private static Locale usual;

    @BeforeAll
    static void speakGerman() {
        usual = Locale.getDefault();
        Locale.setDefault(Locale.GERMANY);
    }

    @AfterAll
    static void speakAsUsual() {
        Locale.setDefault(usual);
    }

    @Test
    void hasAComma() {
        assertEquals("1,5", Desk.price(1.5));
    }
}
