package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class GreetingTest {
    @Test
    void isTheUsualOne() {
        assertEquals("hello", Desk.greeting());
    }

    @Test
    void followsTheProperty() {
        System.setProperty("hotel.greeting", "ahoy");
        try {
            assertEquals("ahoy", Desk.greeting());
        } finally {
            System.clearProperty("hotel.greeting");
        }
    }

    @Test
    void sharesNothing() {
        assertEquals(2, "ab".length());
    }
}
