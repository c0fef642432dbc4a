package hotel;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class LateArrivalTest {
    @Test
    public void counts() {
        Guests.all().arrive("Bob");
        try {
            assertEquals(Guests.all().count(), 1);
        } finally {
            Guests.all().leave("Bob");
        }
    }
}
