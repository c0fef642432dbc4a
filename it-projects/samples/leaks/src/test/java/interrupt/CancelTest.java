package interrupt;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class CancelTest {
  @Test
  public void raisesTheFlag() {
    Thread.currentThread().interrupt();
    assertTrue(Thread.currentThread().isInterrupted());
  }
}
