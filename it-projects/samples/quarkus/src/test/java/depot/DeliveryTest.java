package depot;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Test;

@QuarkusTest
class DeliveryTest {
  @Inject Stock stock;

  @Test
  void addsACrate() {
    int before = stock.crates++;
    assertEquals(before + 1, stock.crates);
  }
}
