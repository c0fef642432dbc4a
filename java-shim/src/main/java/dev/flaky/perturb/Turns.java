package dev.flaky.perturb;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;

/** Says whose turn it is in one overlap. Turns only ever go forward, so nobody waits for ever. */
final class Turns {
  static final int VICTIM = 0;
  static final int CULPRIT = 1;
  static final int VICTIM_AGAIN = 2;
  static final int BOTH = 3;
  static final int OVER = 4;

  private static final int MILLIS_BETWEEN_LOOKS = 5;

  /** Where the tests are in two JVMs, a file whose length counts the turns of all overlaps. */
  private final RandomAccessFile file;

  private final long first;
  private final long quiet;
  private final long longest;
  private final Set<Thread> ofTheTests = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Set<Thread> waiting = new HashSet<>();
  private volatile int turn;

  Turns(Plan plan, RandomAccessFile file, int overlap) {
    this.file = file;
    first = (OVER + 1L) * overlap;
    quiet = MILLISECONDS.toNanos(Long.parseLong(plan.get("quiet")));
    longest = MILLISECONDS.toNanos(Long.parseLong(plan.get("longest")));
  }

  int now() {
    try {
      return file == null ? turn : (int) Math.max(Math.min(file.length() - first, OVER), VICTIM);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  synchronized void passTo(int next) {
    turn = Math.max(turn, next);
    try {
      if (file != null && file.length() < first + next) {
        file.setLength(first + next);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Access.hearAllAgain();
    notifyAll();
  }

  /** The thread runs one of the two tests, so it is waited for while it sleeps. */
  synchronized void join() {
    ofTheTests.add(Thread.currentThread());
  }

  synchronized void leave() {
    ofTheTests.remove(Thread.currentThread());
  }

  void await(int wanted) {
    await(wanted, null);
  }

  /**
   * Also ends once the other side has arrived. If that side cannot go on, as when a lock keeps the
   * two apart, both are let go. In another JVM it cannot be seen, and the engine sets the limit.
   */
  synchronized void await(int wanted, Side other) {
    boolean wasInterrupted = Thread.interrupted();
    waiting.add(Thread.currentThread());
    long lastBusy = System.nanoTime();
    long lastActive = lastBusy;
    while (now() < wanted && (other == null || !other.hasBegun)) {
      try {
        wait(MILLIS_BETWEEN_LOOKS);
      } catch (InterruptedException later) {
        wasInterrupted = true;
      }
      long now = System.nanoTime();
      lastActive = file != null || isATestActive() ? now : lastActive;
      lastBusy = lastActive == now || isAnyThreadBusy() ? now : lastBusy;
      if (now - lastBusy >= quiet || now - lastActive >= longest) {
        passTo(BOTH);
      }
    }
    waiting.remove(Thread.currentThread());
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean isATestActive() {
    for (Thread thread : ofTheTests) {
      Thread.State state = thread.getState();
      if (!waiting.contains(thread)
          && (state == Thread.State.RUNNABLE
              || state == Thread.State.TIMED_WAITING
              || waitsForAProgram(thread))) {
        return true;
      }
    }
    return false;
  }

  /** As Mockito does on its first use, when it attaches to the JVM from outside. */
  private static boolean waitsForAProgram(Thread thread) {
    for (StackTraceElement frame : thread.getStackTrace()) {
      if (frame.getMethodName().equals("waitFor")
          && frame.getClassName().startsWith("java.lang.")) {
        return true;
      }
    }
    return false;
  }

  private boolean isAnyThreadBusy() {
    Thread[] all = new Thread[2 * Thread.activeCount()];
    for (int index = Thread.enumerate(all) - 1; index >= 0; index--) {
      if (!waiting.contains(all[index])
          && all[index].getState() == Thread.State.RUNNABLE
          && !Party.waitsInNativeCode(all[index].getStackTrace())) {
        return true;
      }
    }
    return false;
  }
}
