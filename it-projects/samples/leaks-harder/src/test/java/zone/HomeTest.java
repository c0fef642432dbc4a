package zone;

import static org.junit.Assert.assertNotEquals;

import java.util.TimeZone;
import org.junit.Test;

public class HomeTest {
  @Test
  public void isNoIsland() {
    assertNotEquals("Pacific/Chatham", TimeZone.getDefault().getID());
  }
}
