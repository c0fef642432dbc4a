package registries;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

class MdcTest {
  @Test
  void leaks() {
    MDC.put("user", "clerk");
    assertEquals("clerk", MDC.get("user"));
  }
}

class BeforeMdcTest {
  @Test
  void minds() {
    assertNull(MDC.get("user"));
  }
}
