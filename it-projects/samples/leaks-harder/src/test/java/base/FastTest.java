package base;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class FastTest extends Simulation {
  @Test
  public void halvesAnHour() {
    Clock.setSpeed(2);
    assertEquals(30, minutesIn(1));
  }
}
