package dev.flaky.perturb;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/**
 * Looks at the threads of a test that has holds, every moment or so. It ends each hold, notes where
 * the test waits, and sees when it would wait for ever. The plan gives it all its limits.
 */
final class Watcher implements Runnable {
  private static final long TICK = MILLISECONDS.toNanos(2);
  private static final long LONGEST_CATCH_UP = MILLISECONDS.toNanos(100);

  private final Threads threads;
  private final Thread thread;
  private final long quiet;
  private final long patience;
  private final long generous;
  private final long longestSleep;
  private final long stuck;
  private final long idle;

  /** Where a thread is being held. One is at a time. */
  volatile Timeline.Event held;

  /** For so long, no thread was left that could wake the test's. */
  boolean hasStoodStill;

  private boolean isStuck;

  private volatile boolean isOn;
  private Consumer<Throwable> whenStuck;
  private Hold hold;
  private boolean hasHeld;
  private boolean isCarriedOver;
  private boolean isKeptBack;
  private long patienceLeft;
  private long lastTick;
  private long lastProgress;
  private long lastBusy;
  private Timeline.Event waiting;
  private boolean wasWaiting;

  /** It starts now and outside the tests' group, so that no test sees it as a leak. */
  Watcher(Threads threads, Plan plan) {
    this.threads = threads;
    quiet = nanos(plan, "quiet");
    patience = nanos(plan, "patience");
    generous = nanos(plan, "generous");
    longestSleep = nanos(plan, "sleep");
    stuck = nanos(plan, "stuck");
    idle = nanos(plan, "idle");
    thread = new Thread(Thread.currentThread().getThreadGroup().getParent(), this, "flaky-watcher");
    thread.setDaemon(true);
    thread.start();
  }

  boolean isWatching(Thread other) {
    return other == thread;
  }

  void begin(boolean hasHolds, Consumer<Throwable> stuckHandler) {
    if (held != null && hold.untilRead.isEmpty()) {
      release();
    }
    isCarriedOver = held != null;
    if (isCarriedOver) {
      threads.timeline.carryOver(held);
    }
    whenStuck = stuckHandler;
    patienceLeft = patience;
    hasHeld = isCarriedOver;
    hasStoodStill = false;
    waiting = null;
    wasWaiting = false;
    lastTick = System.nanoTime();
    lastBusy = lastTick;
    isOn = hasHolds || isCarriedOver;
    if (isOn) {
      LockSupport.unpark(thread);
    }
  }

  void end() {
    lengthenWait(System.nanoTime());
    if (held != null && !held.byTheTest && !hold.untilRead.isEmpty() && !isCarriedOver) {
      held.length = System.nanoTime() - held.at;
    } else {
      release();
    }
    isOn = false;
  }

  /**
   * Lets the worker of the last test go if this one is about to look, and holds this one instead.
   */
  boolean changesOver(Timeline.Event look) {
    if (held == null || !isCarriedOver || !look.point.onlyLooksAt(hold.untilRead)) {
      return false;
    }
    release();
    return hold(look, hold);
  }

  /** Holds the test's thread if it is about to look before that hold has begun. */
  boolean keepsBack(Timeline.Event look, Hold wanted) {
    if (hasHeld || wanted.beforeRead.isEmpty() || !look.point.onlyLooksAt(wanted.beforeRead)) {
      return false;
    }
    isKeptBack = hold(look, wanted);
    return isKeptBack;
  }

  /** False if another thread is being held, or the test has been kept waiting for long enough. */
  boolean hold(Timeline.Event event, Hold wanted) {
    if (isKeptBack && wanted.equals(hold)) {
      release();
    }
    if (held != null || wanted.length == 0 || (wanted.length < 0 && patienceLeft <= 0)) {
      return false;
    }
    event.wasHeld = true;
    event.at = System.nanoTime();
    hold = wanted;
    held = event;
    hasHeld = true;
    lastBusy = System.nanoTime();
    return true;
  }

  void letWorkersCatchUp(boolean hadWorkers) {
    long began = System.nanoTime();
    long longest = hasHeld ? LONGEST_CATCH_UP : hadWorkers ? quiet : 0;
    while (held == null && !isStuck && System.nanoTime() - began < longest) {
      synchronized (threads) {
        if (!anyWorkerGoesOn(System.nanoTime(), 0, false)) {
          return;
        }
      }
      Party.spin();
    }
  }

  @Override
  public void run() {
    while (!isStuck) {
      Thread.interrupted();
      LockSupport.parkNanos(isOn || held != null ? TICK : Long.MAX_VALUE);
      synchronized (threads) {
        if (isOn) {
          tick(System.nanoTime());
        } else if (isWaitedFor()) {
          release();
        }
      }
    }
    Throwable failure = new AssertionError("never ends: no thread is left that could wake it");
    failure.setStackTrace(threads.tester().getStackTrace());
    whenStuck.accept(failure);
  }

  /** Between two tests, as by a tear-down of the class that ends its pool. */
  private boolean isWaitedFor() {
    Thread.State state = threads.tester().getState();
    return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
  }

  private void tick(long now) {
    Party tester = threads.party(threads.tester());
    StackTraceElement[] stack = tester.thread.getStackTrace();
    Thread.State state = tester.thread.getState();
    boolean isHeld = held != null && held.party == tester;
    boolean waits =
        (state != Thread.State.RUNNABLE || Party.waitsInNativeCode(stack)) && !isInOurCode(stack);
    boolean isTimed = tester.timeLeft(state, now) >= 0;
    boolean isFixed = isTimed && tester.sleeps && tester.waitsOnce;
    lengthenWait(now);
    if (waits) {
      noteWait(isFixed ? null : tester, Point.ownFrames(stack), now);
    }

    // The test goes on after these whatever the worker does, so the hold outlasts them at no cost.
    long timeout = threads.timeoutOfTheFramework();
    boolean timesOutSoon = timeout > 0 && timeout < generous;
    boolean endsAnyway =
        timesOutSoon
            || (isTimed && tester.waitsOnce && tester.limit < (isFixed ? longestSleep : generous));
    boolean waitsForOthers =
        waits
            && !timesOutSoon
            && (state != Thread.State.TIMED_WAITING
                || (isTimed && !tester.sleeps && tester.limit >= generous));
    if (!(waitsForOthers || isHeld) || threads.timeline.progress != lastProgress) {
      lastProgress = threads.timeline.progress;
      lastBusy = now;
    }
    if (held != null) {
      patienceLeft -= endsAnyway ? 0 : now - lastTick;
      endHoldIfDue(now);
    } else if (hasHeld && now - lastBusy >= quiet) {
      if (state == Thread.State.RUNNABLE || anyWorkerGoesOn(now, idle, true)) {
        lastBusy = now;
      }
      hasStoodStill |= now - lastBusy >= stuck;
      // Then only the test can say whether that is a failure.
      boolean mayBeMeantToRunOut =
          state == Thread.State.TIMED_WAITING && tester.limit <= hold.usual;
      isStuck = now - lastBusy >= stuck && !mayBeMeantToRunOut;
    }
    lastTick = now;
  }

  private void endHoldIfDue(long now) {
    long length = isKeptBack ? -1 : hold.length;
    if (length >= 0 ? now - held.at >= length : patienceLeft <= 0) {
      release();
    } else if (length < 0 && !held.point.isClock && now - lastBusy >= quiet / 2) {
      if (anyWorkerGoesOn(now, patienceLeft, false)) {
        lastBusy = now;
      } else if (now - lastBusy >= quiet) {
        release();
      }
    }
  }

  private void release() {
    if (held != null) {
      lastBusy = System.nanoTime();
      held.length = lastBusy - held.at;
      held = null;
      isCarriedOver = false;
      isKeptBack = false;
    }
  }

  /**
   * Whether a worker runs, or will wake by itself within that time. With the benefit of the doubt,
   * so may any that waits for the outside, or with an unknown limit.
   */
  private boolean anyWorkerGoesOn(long now, long within, boolean benefitOfTheDoubt) {
    for (Party party : threads.parties.values()) {
      if (party.thread == threads.tester()
          || threads.isBystander(party.thread)
          || (held != null && held.party == party)) {
        continue;
      }
      Thread.State state = party.thread.getState();
      long left = party.timeLeft(state, now);
      boolean mayWake = benefitOfTheDoubt || (within > 0 && !party.visits.isEmpty());
      if (state == Thread.State.TIMED_WAITING && (left < 0 ? mayWake : left < within)) {
        return true;
      }
      if (state == Thread.State.RUNNABLE
          && (benefitOfTheDoubt || !Party.waitsInNativeCode(party.thread.getStackTrace()))) {
        return true;
      }
    }
    return false;
  }

  /** All waits at one place are one, until the test waits elsewhere. */
  private void noteWait(Party tester, String frames, long now) {
    if (tester == null || frames.isEmpty()) {
      waiting = null;
      return;
    }
    if (waiting == null || !waiting.frames.equals(frames)) {
      Point point = Point.of(Point.WAIT, Point.innermost(frames), "");
      waiting = threads.timeline.addAnew(tester, true, point);
      waiting.frames = frames;
      waiting.at = lastTick;
    }
    // The line may first have waited for a class to load.
    if (waiting.limit == 0 && !tester.sleeps) {
      waiting.limit = tester.limit;
    }
    waiting.length = now - waiting.at;
    wasWaiting = true;
  }

  /** A wait is taken to be as long as it can have been, since its length may speak for the test. */
  private void lengthenWait(long now) {
    if (wasWaiting) {
      waiting.length = now - waiting.at;
      wasWaiting = false;
    }
  }

  /** There it may be blocked only because we are looking. */
  private static boolean isInOurCode(StackTraceElement[] stack) {
    return stack.length > 0 && stack[0].getClassName().startsWith("dev.flaky.perturb.");
  }

  private static long nanos(Plan plan, String name) {
    return MILLISECONDS.toNanos(Long.parseLong(plan.get(name)));
  }
}
