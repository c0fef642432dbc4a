package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class RatesTest {
    @Test
    void usesFixedRates() {
        Rates.use(country -> 0);
        assertEquals(0, Rates.of("DE"));
    }

    @Test
    void resetRestoresStandardRates() {
        Rates.reset();
        assertEquals(19, Rates.of("DE"));
    }
}
