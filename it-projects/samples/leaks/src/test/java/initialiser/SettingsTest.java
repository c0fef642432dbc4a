package initialiser;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class SettingsTest {
  @Test
  public void acceptsANumber() {
    System.setProperty("pool.size", "9");
    try {
      assertTrue(Pool.accepts("pool.size"));
    } finally {
      System.clearProperty("pool.size");
    }
  }
}
