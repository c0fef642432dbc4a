package mocks;

public final class Dice {
  public static int sides() {
    return 6;
  }
}
