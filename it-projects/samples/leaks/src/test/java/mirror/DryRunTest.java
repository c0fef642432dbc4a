package mirror;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class DryRunTest {
  @Test
  public void switchesMode() {
    Mode.set("dry");
    assertEquals("dry", Mode.get());
  }
}
