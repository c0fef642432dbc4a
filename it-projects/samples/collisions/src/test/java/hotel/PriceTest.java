package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PriceTest {
    @Test
    void hasAPoint() {
        assertEquals("1.5", Desk.price(1.5));
    }
}
