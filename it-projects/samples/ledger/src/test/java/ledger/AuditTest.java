package ledger;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Collections;
import org.junit.jupiter.api.Test;

class AuditTest extends Schema {
  @Test
  void findsNoLargeDeposit() throws Exception {
    assertEquals(Collections.emptyList(), Ledger.column("select id from entry where pence > 100"));
  }
}
