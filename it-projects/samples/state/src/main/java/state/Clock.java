package state;

public final class Clock {
  public static int hour() {
    return 12;
  }
}
