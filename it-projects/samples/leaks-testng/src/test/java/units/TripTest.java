package units;

import static org.testng.Assert.assertEquals;

import java.util.ArrayList;
import java.util.List;
import org.testng.annotations.Test;

public class TripTest {
  private static final List<String> stops = new ArrayList<>();

  @Test
  public void countsStops() {
    stops.add("Oslo");
    assertEquals(stops.size(), 1);
  }
}
