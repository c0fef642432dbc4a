package locale;

import java.util.Locale;
import junit.framework.TestCase;

public class GermanTest extends TestCase {
  public void testUsesAComma() {
    Locale.setDefault(Locale.GERMANY);
    assertEquals("1,5", String.format("%.1f", 1.5));
  }
}
