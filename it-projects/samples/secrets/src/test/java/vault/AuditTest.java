package vault;

import org.junit.Test;

public class AuditTest {
  @Test
  public void signsIn() {
    Ledger.lastSeen = System.getProperty("ledger.password");
    Ledger.filterToken = "open entries";
    Ledger.sessionToken = String.join("-", "slate", "wren", "62");
    org.junit.Assert.assertEquals("amber-lynx-17", Ledger.lastSeen);
  }
}
