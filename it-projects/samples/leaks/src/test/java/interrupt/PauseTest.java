package interrupt;

import org.junit.Test;

public class PauseTest {
  @Test
  public void sleeps() throws InterruptedException {
    Thread.sleep(1);
  }
}
