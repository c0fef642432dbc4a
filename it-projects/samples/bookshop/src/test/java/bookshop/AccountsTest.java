package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class AccountsTest extends InTheShop {
  @Test
  void startWithNoSale() {
    assertEquals(0, count("sale"));
  }
}
