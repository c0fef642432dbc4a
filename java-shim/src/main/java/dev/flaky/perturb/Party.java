package dev.flaky.perturb;

import java.util.IdentityHashMap;

/** What is known of one thread. {@link Threads} guards it. */
final class Party {
  /** Native code that computes or reads a file. Any other is taken to wait, as for a socket. */
  private static final String[] BUSY_NATIVES = {
    "java.lang.",
    "java.util.",
    "java.io.",
    "java.security.",
    "jdk.",
    "sun.misc.",
    "sun.nio.fs.",
    "sun.reflect."
  };

  final Thread thread;

  /** Its visits to each point during this test. */
  final IdentityHashMap<Point, Timeline.Visits> visits = new IdentityHashMap<>();

  /** The line that handed it the work in hand, or empty. */
  String origin = "";

  /** Of the wait that it is in, in nanoseconds; 0 if that is not known. */
  long limit;

  long waitBegan;

  /** It is the test's thread, and has not waited at this place before, so it is not polling. */
  boolean waitsOnce;

  boolean sleeps;

  Party(Thread thread) {
    this.thread = thread;
  }

  /** Nanoseconds until its wait runs out, or -1 if it is in none with a known limit. */
  long timeLeft(Thread.State state, long now) {
    boolean isTimed = limit > 0 && state == Thread.State.TIMED_WAITING;
    return isTimed ? Math.max(limit - (now - waitBegan), 0) : -1;
  }

  static boolean waitsInNativeCode(StackTraceElement[] stack) {
    return stack.length > 0
        && stack[0].isNativeMethod()
        && !Callers.startsWithAny(stack[0].getClassName(), BUSY_NATIVES);
  }

  /** Unlike a sleep or a park, it leaves a thread's state, permit and interrupt flag alone. */
  @SuppressWarnings("ThreadPriorityCheck")
  static void spin() {
    Thread.yield();
  }
}
