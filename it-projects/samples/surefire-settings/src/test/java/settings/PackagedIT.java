package settings;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class PackagedIT {
  @Test
  public void testsTheJar() {
    assertEquals("jar", Prices.class.getResource("Prices.class").getProtocol());
  }
}
