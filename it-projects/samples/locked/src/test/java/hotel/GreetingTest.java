package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

class GreetingTest {
    @Test
    @ResourceLock(value = Resources.SYSTEM_PROPERTIES, mode = ResourceAccessMode.READ)
    void isTheUsualOne() {
        assertEquals("hello", Desk.greeting());
    }

    @Test
    @ResourceLock(Resources.SYSTEM_PROPERTIES)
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
