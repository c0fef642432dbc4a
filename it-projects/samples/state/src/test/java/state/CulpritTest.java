package state;

import java.io.ByteArrayInputStream;
import java.util.Locale;
import java.util.TimeZone;
import org.junit.Test;

public class CulpritTest {
  @Test
  public void field() {
    Shop.shared();
    Shop.label("field");
    Shop.useCurrency("USD");
  }

  @Test
  public void secret() {
    Shop.logIn(new StringBuilder("2retnuh").reverse().toString());
  }

  @Test
  public void threadLocal() {
    Shop.label("threadLocal");
    Shop.USER.set("ann");
  }

  @Test
  public void property() {
    System.setProperty("shop.mode", "fast");
  }

  @Test
  public void locale() {
    Locale.setDefault(new Locale("fo"));
  }

  @Test
  public void zone() {
    TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Apia"));
  }

  @Test
  public void stream() {
    System.setIn(new ByteArrayInputStream(new byte[1]));
  }

  @Test
  public void harmless() {
    Shop.limitTo(3);
  }
}
