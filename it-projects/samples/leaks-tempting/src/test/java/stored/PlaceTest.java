package stored;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class PlaceTest {
  @Test
  public void placesAnOrder() {
    Orders.place("tea");
    assertTrue(Orders.count() > 0);
  }
}
