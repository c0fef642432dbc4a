package hotel;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ArrivalTest {
    @Test
    public void counts() {
        Guests.all().arrive("Ada");
        try {
            assertEquals(1, Guests.all().count());
        } finally {
            Guests.all().leave("Ada");
        }
    }
}
