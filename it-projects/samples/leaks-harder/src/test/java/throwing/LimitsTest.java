package throwing;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class LimitsTest {
  @Test
  public void allowsFive() {
    assertEquals(5, Limits.most());
  }
}
