package library;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class FineTest {
    private int owed;

    @Test(priority = 1)
    public void isCharged() {
        owed = 5;
        assertEquals(owed, 5);
    }

    @Test(priority = 2)
    public void doubles() {
        owed *= 2;
        assertEquals(owed, 10);
    }
}
