package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceLock;

class LateArrivalTest {
    @Test
    @ResourceLock("guests")
    void counts() {
        Guests.all().arrive("Bob");
        try {
            assertEquals(1, Guests.all().count());
        } finally {
            Guests.all().leave("Bob");
        }
    }
}
