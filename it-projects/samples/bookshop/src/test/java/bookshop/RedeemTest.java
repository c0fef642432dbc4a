package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class RedeemTest extends InTheShop {
  @Test
  void findsTheVoucher() {
    assertEquals(1, count("voucher"));
  }
}
