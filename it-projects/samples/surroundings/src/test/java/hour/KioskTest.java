package hour;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import org.junit.Test;

public class KioskTest {
  /** The kiosk is open for two hours, from this hour of the day on. */
  private static final int OPENS = Integer.getInteger("opens");

  @Test
  public void isOpen() {
    assertTrue(isOpenAt(LocalTime.now()));
  }

  @Test
  public void isOpenInGreenwich() {
    assertEquals(0, Instant.EPOCH.atZone(ZoneId.systemDefault()).getHour());
    assertTrue(isOpenAt(LocalTime.now()));
  }

  private static boolean isOpenAt(LocalTime time) {
    return time.minusHours(OPENS).getHour() < 2;
  }
}
