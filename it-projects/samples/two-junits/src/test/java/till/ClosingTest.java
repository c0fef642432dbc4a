package till;

import static org.junit.jupiter.api.Assertions.fail;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ClosingTest {
  @Test
  void locks() {
    Till.setLocked(true);
  }

  @Tag("slow")
  @Test
  void isSlow() {
    fail("the build never runs this");
  }
}
