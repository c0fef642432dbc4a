package units;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.Test;

public class ImperialTest {
  @Test
  public void usesMiles() {
    System.setProperty("units", "miles");
    assertEquals(System.getProperty("units"), "miles");
  }
}
