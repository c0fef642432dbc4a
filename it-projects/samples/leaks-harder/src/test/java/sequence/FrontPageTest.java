package sequence;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class FrontPageTest {
  @Test
  public void isTheOnlyRoute() {
    assertEquals(1, Routes.count());
  }
}
