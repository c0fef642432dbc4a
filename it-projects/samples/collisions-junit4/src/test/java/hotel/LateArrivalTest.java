package hotel;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LateArrivalTest {
    @Test
    public void counts() {
        Guests.all().arrive("Bob");
        try {
            assertEquals(1, Guests.all().count());
        } finally {
            Guests.all().leave("Bob");
        }
    }
}
