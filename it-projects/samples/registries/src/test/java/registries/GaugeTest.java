package registries;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class GaugeTest {
  @Test
  void leaks() throws Exception {
    Gauge gauge = new Gauge();
    assertEquals(1, gauge.getValue());
  }
}

class BeforeGaugeTest {
  @Test
  void minds() throws Exception {
    try (Gauge gauge = new Gauge()) {
      assertEquals(1, gauge.getValue());
    }
  }
}
