package till;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

/** Surefire takes this name from version 2.20 on. */
public class ReceiptTests {
  @Test
  public void adds() {
    assertEquals(5, 2 + 3);
  }
}
