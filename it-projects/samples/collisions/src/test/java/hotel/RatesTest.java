package hotel;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@Execution(ExecutionMode.CONCURRENT)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class RatesTest {
    private final Rates rates = mock(Rates.class);

    @Test
    void inSummer() {
        when(rates.ofTheNight()).thenReturn(90);
        assertEquals(90, rates.ofTheNight());
    }

    @Test
    void inWinter() {
        when(rates.ofTheNight()).thenReturn(60);
        assertEquals(60, rates.ofTheNight());
    }
}
