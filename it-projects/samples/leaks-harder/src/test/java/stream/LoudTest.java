package stream;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class LoudTest {
  @Test
  public void canWriteErrors() {
    System.err.println();
    assertFalse(System.err.checkError());
  }
}
