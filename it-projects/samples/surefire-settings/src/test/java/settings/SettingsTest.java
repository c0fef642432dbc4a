package settings;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;
import static org.junit.Assert.fail;

import java.io.File;
import java.util.Locale;
import org.junit.Test;
import org.junit.experimental.categories.Category;

public class SettingsTest {
  @Test
  public void hasItsArgLine() throws Exception {
    assertEquals("good morning", System.getProperty("greeting"));
    String.class.getDeclaredField("value").setAccessible(true);
  }

  @Test
  public void hasItsProperties() {
    assertEquals("EUR", System.getProperty("currency"));
    assertEquals("", System.getProperty("blank"));
    assertTrue(System.getProperty("schema").matches("shop_[1-9]\\d*"));
    assertFalse("set after the JVM started", Locale.getDefault().getLanguage().equals("tlh"));
  }

  @Test
  public void hasItsSurroundings() {
    assertEquals("north", System.getenv("SHOP_REGION"));
    assertEquals("work", new File("").getAbsoluteFile().getName());
    assertTrue(new File(System.getProperty("basedir"), "pom.xml").isFile());
    assertTrue(getClass().getResource("/prices.txt") != null);
    assertTrue(getClass().desiredAssertionStatus());
  }

  @Category(Slow.class)
  @Test
  public void isSlow() {
    fail("the build never runs this");
  }
}
