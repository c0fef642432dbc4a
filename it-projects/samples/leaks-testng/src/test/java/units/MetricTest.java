package units;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class MetricTest {
  @Test
  public void isTheDefault() {
    assertEquals(System.getProperty("units", "metres"), "metres");
  }
}
