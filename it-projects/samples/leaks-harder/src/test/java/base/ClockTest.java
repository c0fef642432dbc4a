package base;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class ClockTest {
  @Test
  public void runsInRealTime() {
    assertEquals(1, Clock.getSpeed());
  }
}
