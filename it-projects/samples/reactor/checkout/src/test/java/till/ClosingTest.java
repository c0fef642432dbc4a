package till;

import org.junit.Test;

public class ClosingTest {
  @Test
  public void locks() {
    Till.setLocked(true);
  }
}
