package interrupt;

import junit.framework.TestCase;

/** JUnit 4.13 clears the flag after its own tests, but not after those of JUnit 3. */
public class CancelTest extends TestCase {
  public void testRaisesTheFlag() {
    Thread.currentThread().interrupt();
    assertTrue(Thread.currentThread().isInterrupted());
  }
}
