package ledger;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class OpeningTest extends Schema {
  @Test
  void takesADeposit() throws Exception {
    Ledger.open("new", 500);
    assertTrue(Ledger.column("select pence from entry").contains("500"));
  }
}
