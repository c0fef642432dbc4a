package relied;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class VisitTest {
  @Test
  public void walksIn() {
    assertTrue(Door.isOpen());
  }
}
