package bookshop;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class DeliveryTest extends InTheShop {
  @Test
  void isOffered() {
    assertTrue(desk.delivers());
  }
}
