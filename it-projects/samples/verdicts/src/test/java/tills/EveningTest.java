package tills;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class EveningTest {
    @Test
    void balances() {
        assertEquals(0, 1);
    }
}
