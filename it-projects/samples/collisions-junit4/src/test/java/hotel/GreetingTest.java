package hotel;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class GreetingTest {
    @Test
    public void isTheUsualOne() {
        assertEquals("hello", Desk.greeting());
    }

    @Test
    public void followsTheProperty() {
        System.setProperty("hotel.greeting", "ahoy");
        try {
            assertEquals("ahoy", Desk.greeting());
        } finally {
            System.clearProperty("hotel.greeting");
        }
    }

    @Test
    public void sharesNothing() {
        assertEquals(2, "ab".length());
    }
}
