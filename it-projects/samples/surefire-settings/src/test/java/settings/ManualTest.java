package settings;

import static org.junit.Assert.fail;

import org.junit.Test;

public class ManualTest {
  @Test
  public void needsAPerson() {
    fail("the build never runs this");
  }
}
