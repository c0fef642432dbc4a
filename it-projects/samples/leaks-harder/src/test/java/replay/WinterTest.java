package replay;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class WinterTest extends Loaded {
  @Override
  protected String script() {
    return "coal";
  }

  @Test
  public void sellsCoal() {
    Shop.sells("tea");
    load();
    assertTrue(Shop.sells("coal"));
  }
}
