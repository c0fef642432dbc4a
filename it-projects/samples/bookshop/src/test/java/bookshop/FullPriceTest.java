package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class FullPriceTest extends InTheShop {
  @Test
  void hasNoDiscount() {
    assertEquals(0, desk.getDiscount());
  }
}
