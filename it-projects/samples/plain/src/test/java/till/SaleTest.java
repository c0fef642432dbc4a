package till;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class SaleTest {
  @Test
  public void opens() {
    assertFalse(Till.isLocked());
  }
}
