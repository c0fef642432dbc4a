package sequence;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class MountTest {
  @Test
  public void addsARoute() {
    Routes.mount("/admin");
    assertTrue(Routes.count() > 1);
  }
}
