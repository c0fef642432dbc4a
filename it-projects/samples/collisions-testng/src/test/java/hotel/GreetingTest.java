package hotel;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class GreetingTest {
    @Test
    public void isTheUsualOne() {
        assertEquals(Desk.greeting(), "hello");
    }

    @Test
    public void followsTheProperty() {
        System.setProperty("hotel.greeting", "ahoy");
        try {
            assertEquals(Desk.greeting(), "ahoy");
        } finally {
            System.clearProperty("hotel.greeting");
        }
    }

    @Test
    public void sharesNothing() {
        assertEquals("ab".length(), 2);
    }
}
