package borrowed;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class MessageTest {
  @Test
  public void keepsTheText() {
    assertTrue(Codecs.encode("b").endsWith("b"));
  }
}
