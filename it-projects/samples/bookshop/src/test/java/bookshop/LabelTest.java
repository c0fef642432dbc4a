package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class LabelTest extends InTheShop {
  @Test
  void showsTheListPrice() {
    assertEquals(900, desk.price("ATLAS"));
  }
}
