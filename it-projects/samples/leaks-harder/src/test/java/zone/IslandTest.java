package zone;

import static org.junit.Assert.assertTrue;

import java.util.TimeZone;
import org.junit.Test;

public class IslandTest {
  @Test
  public void isAheadOfGreenwich() {
    TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Chatham"));
    assertTrue(TimeZone.getDefault().getRawOffset() > 0);
  }
}
