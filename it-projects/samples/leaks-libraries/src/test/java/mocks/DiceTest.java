package mocks;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class DiceTest {
  @Test
  void hasSixSides() {
    assertEquals(6, Dice.sides());
  }
}
