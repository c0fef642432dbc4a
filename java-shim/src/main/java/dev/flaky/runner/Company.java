package dev.flaky.runner;

import java.util.function.Predicate;

/**
 * Hears of tests that run at the same time, on their own threads, and may keep those waiting.
 * Callers hold no lock.
 */
public interface Company {
  /** Whether the framework is to run the units one after the other, in their order. */
  default boolean isInSequence() {
    return false;
  }

  /** Whether it needs a thread for each of two tests, however few the build has. */
  default boolean needsThreads() {
    return false;
  }

  /** Before the set-up of the unit's class. It may come again for the same class. */
  default void classBegins(Unit unit) {}

  /** Before the test's own set-up, where the framework can tell. */
  default void begins(Unit unit) {}

  /** Likewise, where the framework can also tell whether this invocation has a given suffix. */
  default void begins(Unit unit, Predicate<String> isInvocation) {
    begins(unit);
  }

  /** The failure is null if it passed, or was skipped. */
  void ends(Unit unit, boolean wasSkipped, Throwable failure, boolean hasATearDownAhead);

  /** The set-up or the tear-down of the unit's class threw. */
  void classFails(Unit unit, Throwable failure);
}
