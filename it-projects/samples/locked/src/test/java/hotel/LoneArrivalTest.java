package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated
class LoneArrivalTest {
    @Test
    void counts() {
        Guests.all().arrive("Cy");
        try {
            assertEquals(1, Guests.all().count());
        } finally {
            Guests.all().leave("Cy");
        }
    }
}
