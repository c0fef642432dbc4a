package helper;

import static org.junit.Assert.assertFalse;

import org.junit.Test;

public class SmallQuotaTest {
  @Test
  public void refusesAFile() {
    Quota.allow(1, "B");
    assertFalse(Quota.fits(2));
  }
}
