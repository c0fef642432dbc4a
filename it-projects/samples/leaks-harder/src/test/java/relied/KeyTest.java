package relied;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class KeyTest {
  @Test
  public void opens() {
    Door.setOpen(true);
    assertTrue(Door.isOpen());
  }
}
