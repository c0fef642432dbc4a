package ledger;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class RaiseTest extends Schema {
  @Test
  void changesTheRate() throws Exception {
    Ledger.run("update rate set percent = 9 where currency = 'EUR'");
    assertTrue(Ledger.column("select percent from rate").contains("9"));
  }
}
