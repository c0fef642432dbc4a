package base;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class FasterTest extends Simulation {
  @Test
  public void quartersAnHour() {
    Clock.setSpeed(4);
    assertEquals(15, minutesIn(1));
  }
}
