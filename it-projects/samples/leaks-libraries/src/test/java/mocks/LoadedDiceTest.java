package mocks;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.mockito.Mockito.mockStatic;

import org.junit.jupiter.api.Test;
import org.mockito.MockedStatic;

class LoadedDiceTest {
  @Test
  void hasOneSide() {
    MockedStatic<Dice> dice = mockStatic(Dice.class);
    dice.when(Dice::sides).thenReturn(1);
    assertEquals(1, Dice.sides());
  }
}
