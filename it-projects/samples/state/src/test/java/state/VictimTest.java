package state;

import static org.junit.Assert.*;

import java.io.ByteArrayInputStream;
import java.util.Locale;
import java.util.TimeZone;
import org.junit.Test;

public class VictimTest {
  @Test
  public void field() {
    assertNotNull(Shop.shared());
    assertEquals("<EUR>", Shop.label(Shop.currency()));
  }

  @Test
  public void secret() {
    assertFalse(Shop.isLoggedIn());
  }

  @Test
  public void threadLocal() {
    assertNull(Shop.USER.get());
  }

  @Test
  public void property() {
    assertNull(System.getProperty("shop.mode"));
  }

  @Test
  public void locale() {
    assertNotEquals("fo", Locale.getDefault().getLanguage());
  }

  @Test
  public void zone() {
    assertNotEquals("Pacific/Apia", TimeZone.getDefault().getID());
  }

  @Test
  public void stream() {
    assertFalse(System.in instanceof ByteArrayInputStream);
  }
}
