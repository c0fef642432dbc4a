package local;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class GuestTest {
  @Test
  public void isAnonymous() {
    assertTrue(Tenant.isAnonymous());
  }
}
