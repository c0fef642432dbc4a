package third;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class NightTest {
  @Test
  public void parks() {
    Lift.park();
    assertFalse(Lift.reaches(1));
  }
}
