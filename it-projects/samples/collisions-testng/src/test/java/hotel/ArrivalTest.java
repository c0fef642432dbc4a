package hotel;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class ArrivalTest {
    @Test
    public void counts() {
        Guests.all().arrive("Ada");
        try {
            assertEquals(Guests.all().count(), 1);
        } finally {
            Guests.all().leave("Ada");
        }
    }
}
