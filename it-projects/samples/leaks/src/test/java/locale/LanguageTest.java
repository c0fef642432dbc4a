package locale;

import static org.junit.Assert.assertNotEquals;

import java.util.Locale;
import org.junit.Test;

public class LanguageTest {
  @Test
  public void isNotGerman() {
    assertNotEquals(Locale.GERMANY, Locale.getDefault());
  }
}
