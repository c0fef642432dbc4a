package local;

import static org.junit.Assert.assertFalse;

import java.util.ArrayList;
import java.util.List;
import org.junit.After;
import org.junit.Before;
import org.junit.Test;

public class LoginTest {
  private List<String> log;

  @Before
  public void openLog() {
    log = new ArrayList<>();
  }

  @After
  public void closeLog() {
    log.clear();
  }

  @Test
  public void entersATenant() {
    Tenant.enter("acme");
    assertFalse(Tenant.isAnonymous());
  }
}
