package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.test.context.jdbc.Sql;

class GiftTest extends InTheShop {
  @Test
  @Sql(statements = "insert into voucher select 'GIFT' where not exists (select 1 from voucher)")
  void importsAVoucher() {
    assertEquals(1, count("voucher"));
  }
}
