package till;

import org.junit.jupiter.api.Test;

class ClosingTest {
  @Test
  void locks() {
    Till.setLocked(true);
  }
}
