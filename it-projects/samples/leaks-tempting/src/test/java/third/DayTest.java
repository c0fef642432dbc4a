package third;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class DayTest {
  @Test
  public void goesUp() {
    assertTrue(Lift.reaches(3));
  }
}
