package till;

import org.junit.After;

public class SaleTest extends OpenTillTest {
  @After
  public void unlock() {
    Till.setLocked(false);
  }
}
