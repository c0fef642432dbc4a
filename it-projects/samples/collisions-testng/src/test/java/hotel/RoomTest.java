package hotel;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class RoomTest {
    private int room;

    @DataProvider(parallel = true)
    public Object[][] rooms() {
        return new Object[][] {{1}, {2}};
    }

    @Test(dataProvider = "rooms")
    public void isKept(int number) {
        room = number;
        assertEquals(room, number);
    }
}
