package ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class CurrencyTest extends Schema {
  @Test
  void listsAll() throws Exception {
    List<String> all = Ledger.column("select currency from rate");
    assertEquals(Arrays.asList("EUR", "USD"), all);
  }

  @Test
  void listsThemSorted() throws Exception {
    assertEquals(Arrays.asList("EUR", "USD"), Ledger.column("select currency from rate order by currency"));
  }
}
