package till;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class LeakingTest {
  @Test
  public void locks() {
    Till.setLocked(true);
  }

  @Test
  public void opens() {
    assertFalse(Till.isLocked());
  }
}
