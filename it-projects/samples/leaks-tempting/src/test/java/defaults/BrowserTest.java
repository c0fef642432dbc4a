package defaults;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class BrowserTest {
  @Test
  public void reachesTheWeb() {
    assertTrue(Ports.isOpen(80));
  }
}
