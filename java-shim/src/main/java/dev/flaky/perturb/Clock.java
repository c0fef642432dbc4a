package dev.flaky.perturb;

import java.util.TimeZone;

/**
 * Sets the wall clock to another time of day, and leaves the zone alone. The JDK calls it from its
 * first moments, so it has no static initialiser.
 */
public final class Clock extends Perturbation {
  private static final long NANOS_PER_MILLI = 1_000_000;

  private static long shiftMillis;

  private Clock(Plan plan) {
    super(plan);
  }

  /** For {@code zone@millis}, the local time here becomes what it was there and then. */
  static Perturbation start(Plan plan) {
    String clock = plan.get("clock");
    int at = clock.indexOf('@');
    long then = Long.parseLong(clock.substring(at + 1));
    long local = then + TimeZone.getTimeZone(clock.substring(0, at)).getOffset(then);
    shiftMillis = local - TimeZone.getDefault().getOffset(then) - System.currentTimeMillis();
    return new Clock(plan);
  }

  @Override
  void reset(String name) {}

  public static long millis(long real) {
    return real + shiftMillis;
  }

  /** For the JDK's nanoseconds since a recent second, where -1 asks for another try. */
  public static long nanos(long real) {
    return real == -1 ? real : real + shiftMillis * NANOS_PER_MILLI;
  }
}
