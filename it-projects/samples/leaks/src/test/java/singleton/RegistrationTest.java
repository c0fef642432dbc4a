package singleton;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class RegistrationTest {
  @Test
  public void addsAService() {
    Registry.instance().register("mail", 25);
    assertTrue(Registry.instance().size() > 0);
  }
}
