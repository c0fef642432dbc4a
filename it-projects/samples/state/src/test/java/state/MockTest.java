package state;

import static org.junit.Assert.assertEquals;
import static org.mockito.Mockito.mockStatic;

import org.junit.Test;

public class MockTest {
  @Test
  public void leavesOpen() {
    mockStatic(Clock.class);
  }

  @Test
  public void readsClock() {
    assertEquals(12, Clock.hour());
  }
}
