package depot;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import org.junit.jupiter.api.Test;

@QuarkusTest
class CountTest {
  @Inject Stock stock;

  @Test
  void hasThreeCrates() {
    assertEquals(3, stock.crates);
  }
}
