package bookshop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class AverageTest extends InTheShop {
  @Test
  void hasNoReviewYet() {
    assertEquals(0, count("review"));
  }
}
