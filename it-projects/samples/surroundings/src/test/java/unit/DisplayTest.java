package unit;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class DisplayTest {
  @Test
  public void isMetric() {
    assertEquals("kg", Scale.unit);
  }
}
