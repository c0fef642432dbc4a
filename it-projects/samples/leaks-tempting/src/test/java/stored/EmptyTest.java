package stored;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class EmptyTest {
  @Test
  public void hasNoOrders() {
    assertEquals(0, Orders.count());
  }
}
