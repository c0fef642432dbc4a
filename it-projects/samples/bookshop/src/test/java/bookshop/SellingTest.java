package bookshop;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class SellingTest extends InTheShop {
  @Test
  void recordsASale() {
    desk.sell("ATLAS");
    assertTrue(count("sale") > 0);
  }
}
