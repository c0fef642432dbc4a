package bookshop;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.mockito.Mockito.when;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

class StrikeTest extends InTheShop {
  @Autowired Courier courier;

  @Test
  void stopsDeliveries() {
    when(courier.isOnStrike()).thenReturn(true);
    assertFalse(desk.delivers());
  }
}
