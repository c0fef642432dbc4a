package borrowed;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class CodecsTest {
  private static final String PLAIN = "plain";

  @Test
  public void prefixesTheCodec() {
    String text = "a";
    Codecs.install(PLAIN);
    assertEquals("plain:a", Codecs.encode(text));
  }
}
