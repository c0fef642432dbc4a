package habit;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;

import org.junit.After;
import org.junit.Test;

public class ThemeTest {
  @After
  public void tearDown() {
    System.clearProperty("theme.colour");
  }

  @Test
  public void takesAFont() {
    System.setProperty("theme.font", "serif");
    assertEquals("serif", System.getProperty("theme.font"));
  }

  @Test
  public void hasNoFont() {
    assertNull(System.getProperty("theme.font"));
  }
}
