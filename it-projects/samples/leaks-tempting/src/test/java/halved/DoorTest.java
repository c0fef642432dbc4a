package halved;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class DoorTest {
  @Test
  public void waitsWhenArmed() {
    Alarm.arm(30);
    assertEquals(30, Alarm.secondsToLeave());
  }

  @Test
  public void opensAtOnce() {
    assertEquals(0, Alarm.secondsToLeave());
  }
}
