package registries;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.when;

import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;

class StubTest {
  private static final IntSupplier PRICES = mock(IntSupplier.class);

  @Test
  void minds() {
    assertEquals(0, PRICES.getAsInt());
  }

  @Test
  void leaks() {
    when(PRICES.getAsInt()).thenReturn(5);
    assertEquals(5, PRICES.getAsInt());
  }
}
