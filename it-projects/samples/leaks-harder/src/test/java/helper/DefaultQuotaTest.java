package helper;

import static org.junit.Assert.assertTrue;

import org.junit.Test;

public class DefaultQuotaTest {
  @Test
  public void takesAPage() {
    assertTrue(Quota.fits(2000));
  }
}
