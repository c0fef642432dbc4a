package helper;

import static org.junit.Assert.assertTrue;

import org.junit.After;
import org.junit.Test;

public class LargeQuotaTest {
  private static final String UNIT = "kB";

  @After
  public void tearDown() {
    allowTheUsual();
  }

  @Test
  public void takesALargeFile() {
    Quota.allow(9, UNIT);
    assertTrue(Quota.fits(9000));
  }

  private static void allowTheUsual() {
    Quota.allow(2, UNIT);
  }
}
