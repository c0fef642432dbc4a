package ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class InterestTest extends Schema {
  @Test
  void isTwoPercentInEuros() throws Exception {
    assertEquals("2", Ledger.column("select percent from rate where currency = 'EUR'").get(0));
  }
}
