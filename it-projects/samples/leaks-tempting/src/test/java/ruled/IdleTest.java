package ruled;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class IdleTest {
  @Test
  public void isQuiet() {
    assertFalse(Log.has("saved"));
  }
}
