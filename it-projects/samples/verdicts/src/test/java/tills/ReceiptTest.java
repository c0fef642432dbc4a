package tills;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class ReceiptTest {
    @Test
    void adds() {
        assertEquals(5, 2 + 3);
    }

    @Test
    void subtracts() {
        assertEquals(1, 3 - 2);
    }
}
