package till;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public abstract class OpenTillTest {
  @Test
  public void opens() {
    assertFalse(Till.isLocked());
  }
}
