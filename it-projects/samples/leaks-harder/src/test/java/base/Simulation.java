package base;

public abstract class Simulation {
  protected int minutesIn(int hours) {
    return 60 * hours / Clock.getSpeed();
  }
}
