package replay;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class TeaTest {
  @Test
  public void isSold() {
    assertTrue(Shop.sells("tea"));
  }
}
