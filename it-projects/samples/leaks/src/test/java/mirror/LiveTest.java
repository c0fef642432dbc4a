package mirror;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import org.junit.Test;

public class LiveTest {
  @Test
  public void isTheDefault() {
    assertEquals("live", Mode.get());
    assertNull(System.getProperty(Mode.KEY));
  }
}
