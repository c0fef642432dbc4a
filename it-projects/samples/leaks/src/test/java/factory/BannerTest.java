package factory;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class BannerTest {
  @Test
  public void greets() {
    assertEquals("Hello!", Banner.text());
  }
}
