package removal;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class BareTest {
  @Test
  public void hasOnlyTheCore() {
    assertEquals("core", Plugins.list());
  }
}
