package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PromotionTest extends InTheShop {
  @Test
  void givesADiscount() {
    desk.setDiscount(10);
    assertEquals(10, desk.getDiscount());
  }
}
