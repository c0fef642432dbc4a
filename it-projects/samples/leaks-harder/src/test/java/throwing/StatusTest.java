package throwing;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class StatusTest {
  @Test
  public void survivesABadSetting() {
    System.setProperty("limits.most", "many");
    try {
      assertTrue(Status.line().startsWith("limit"));
    } finally {
      System.clearProperty("limits.most");
    }
  }
}
