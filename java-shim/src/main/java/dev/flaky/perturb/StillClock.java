package dev.flaky.perturb;

import static java.util.concurrent.TimeUnit.MICROSECONDS;

/** A clock that stands still for a while at a time, and ticks where the engine says. */
final class StillClock {
  /** Whoever asks more often is waiting for it to move. */
  private static final int MOST_EQUAL_READINGS = 20;

  private final long patience;
  private final boolean alwaysTicks;

  /** The number of the reading after which it ticks, or 0. */
  private final int ticksAfter;

  private long shown;
  private long since;
  private int equalReadings;
  private boolean hasBegun;
  private boolean isDue;

  StillClock(Answer answer) {
    shown = Clock.instantOf(answer.number(1));
    patience = MICROSECONDS.toNanos(answer.number(2));
    alwaysTicks = answer.text(3).equals("always");
    ticksAfter = alwaysTicks || answer.text(3).equals("never") ? 0 : (int) answer.number(3);
    Clock.setTo(shown);
  }

  /**
   * {@code number} is 0 for a reading that is not counted. It was {@code asked} before we looked at
   * its stack, which can take a millisecond that the test would not have had.
   */
  synchronized long read(int number, long asked) {
    long nanos = System.nanoTime();
    if (!hasBegun) {
      // Time runs from the first reading that matters, however long the set-up took.
      hasBegun = number > 0;
      since = nanos;
      Clock.setTo(shown);
    } else if (asked - since >= patience || ++equalReadings > MOST_EQUAL_READINGS) {
      shown = Math.max(shown, Clock.now());
      since = nanos;
      equalReadings = 0;
    }
    shown += isDue ? 1 : 0;
    isDue = hasBegun && (alwaysTicks || (number > 0 && number == ticksAfter));
    return shown;
  }
}
