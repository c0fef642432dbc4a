package settings;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNull;

import org.junit.Test;

public class DollarCheck {
  @Test
  public void hasItsOwnSettings() {
    assertEquals("USD", System.getProperty("currency"));
    assertNull(System.getenv("SHOP_REGION"));
    assertFalse(getClass().desiredAssertionStatus());
  }
}
