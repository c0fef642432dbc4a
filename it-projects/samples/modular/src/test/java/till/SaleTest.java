package till;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Test;

class SaleTest {
  @Test
  void opens() {
    assertFalse(Till.isLocked());
  }

  @Test
  void runsInTheModule() {
    assertEquals("till", getClass().getModule().getName());
  }
}
