package servers;

import org.junit.Test;

public class ATest {
  /** So the first run shows no visit. */
  @Test
  public void callsTheVisitsOff() {
    Visit.skipped = true;
  }
}
