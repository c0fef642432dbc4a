package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

@ResourceLock("guests")
class ArrivalTest {
    @Test
    void counts() {
        Guests.all().arrive("Ada");
        try {
            assertEquals(1, Guests.all().count());
        } finally {
            Guests.all().leave("Ada");
        }
    }
}
