package defaults;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class FirewallTest {
  @Test
  public void blocksTheWeb() {
    Ports.block(80);
    assertFalse(Ports.isOpen(80));
  }
}
