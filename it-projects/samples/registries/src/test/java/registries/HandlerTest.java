package registries;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;

class HandlerTest {
  private static final Logger BILLING = Logger.getLogger("billing");

  @Test
  void minds() {
    assertEquals(0, BILLING.getHandlers().length);
  }

  @Test
  void leaks() {
    BILLING.addHandler(new StreamHandler());
    assertTrue(BILLING.getHandlers().length > 0);
  }
}
