package relied;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class ArrivalTest {
  @Test
  public void findsItShut() {
    assertFalse(Door.isOpen());
  }
}
