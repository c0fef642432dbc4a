package dev.flaky.perturb;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;

/**
 * Shifts the wall clock. {@code nanoTime} is left alone, so timeouts keep their length. The JDK
 * calls it from its first moments, so it has no static initialiser.
 */
public final class Clock extends Perturbation {
  private static final long NANOS_PER_MILLI = 1_000_000;
  private static final long MILLIS_PER_SECOND = 1000;

  /** A library has loaded some, which reads the real clock, as an embedded database may. */
  static boolean hasNativeCode;

  private static long shiftOfTheJvm;
  private static volatile long shift;

  private Clock(Plan plan) {
    super(plan);
  }

  /** For {@code zone@millis}, the local time here becomes what it was there and then. */
  static Perturbation start(Plan plan) {
    String[] clock = plan.get("clock").split("@", 2);
    Instant then = Instant.ofEpochMilli(Long.parseLong(clock[1]));
    LocalDateTime local = LocalDateTime.ofInstant(then, ZoneId.of(clock[0]));
    setTo(instantOf(local.toInstant(ZoneOffset.UTC).toEpochMilli()));
    shiftOfTheJvm = shift;
    return new Clock(plan);
  }

  @Override
  void reset(String name) {}

  /** For a local time that is counted as if it were in UTC. */
  static long instantOf(long local) {
    LocalDateTime time = LocalDateTime.ofInstant(Instant.ofEpochMilli(local), ZoneOffset.UTC);
    return time.atZone(ZoneId.systemDefault()).toInstant().toEpochMilli();
  }

  static void setTo(long millis) {
    shift = millis - System.currentTimeMillis();
  }

  static void setBack() {
    shift = shiftOfTheJvm;
  }

  static long now() {
    return System.currentTimeMillis() + shift;
  }

  public static long millis(long real) {
    Inputs inputs = Inputs.active();
    return inputs == null ? real + shift : inputs.readings.read(real + shift);
  }

  /** For the JDK's nanoseconds since a recent second, where -1 asks for another try. */
  public static long nanos(long second, long real) {
    long millis = second * MILLIS_PER_SECOND + Math.floorDiv(real, NANOS_PER_MILLI);
    return real == -1 ? real : real + (millis(millis) - millis) * NANOS_PER_MILLI;
  }

  /** For a deadline that the JDK will compare with the real clock. */
  public static long real(long shifted) {
    return shifted - shift;
  }

  /** Called where a time comes from a clock that we cannot shift, as that of a file does. */
  public static void outside() {
    Inputs inputs = Inputs.active();
    if (inputs != null) {
      inputs.readings.meetsAnotherClock(false);
    }
  }

  public static void loadsNativeCode() {
    Inputs inputs = Inputs.active();
    if (inputs != null && inputs.callers.enter()) {
      try {
        hasNativeCode |= inputs.callers.isCalledDirectly();
      } finally {
        inputs.callers.leave();
      }
    }
  }

  public static void certificate() {
    Inputs inputs = Inputs.active();
    if (inputs != null) {
      inputs.readings.meetsAnotherClock(true);
    }
  }
}
