package base;

public final class Clock {
  private static int speed = 1;

  public static int getSpeed() {
    return speed;
  }

  public static void setSpeed(int factor) {
    speed = factor;
  }
}
