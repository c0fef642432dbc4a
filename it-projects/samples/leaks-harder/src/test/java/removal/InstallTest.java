package removal;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class InstallTest {
  @Test
  public void addsAPlugin() {
    Plugins.add("spelling");
    assertTrue(Plugins.list().contains("spelling"));
  }
}
