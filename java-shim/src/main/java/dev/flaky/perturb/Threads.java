package dev.flaky.perturb;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Follows the threads of each test, and holds them where the engine says. The JDK calls it from its
 * first moments, so it has no static initialiser.
 */
public final class Threads extends Perturbation {
  /** Beyond these, a test is a stress test, and following it would only slow it down. */
  private static final int MOST_VISITS = 300_000;

  /**
   * The test may also be spinning, and how long it does so may speak for it. So one in this many of
   * its further visits is noted. A prime meets every point of a loop.
   */
  private static final int SAMPLED_VISITS = 1021;

  private static final int MOST_HAND_OVERS = 200;
  private static final int MOST_WAITS = 200;
  private static final int MOST_SLEEPS = 10;

  /** In nanoseconds. A task that is scheduled for later, or was cancelled, takes all of it. */
  private static final long LONGEST_TAKE_UP = 10_000_000;

  private static final long LONGEST_TAKE_UP_FOR_A_HOLD = 100_000_000;

  private static Threads active;

  final IdentityHashMap<Thread, Party> parties = new IdentityHashMap<>();
  private final Thread main = Thread.currentThread();
  private final Watcher watcher;
  private final IdentityHashMap<Object, HandOver> handOvers = new IdentityHashMap<>();
  private final IdentityHashMap<Object, Long> assertionErrors = new IdentityHashMap<>();
  private final Map<String, Timeline.Event> firstWaits = new HashMap<>();

  /** Null between tests. */
  Timeline timeline;

  private List<Hold> holds = Collections.emptyList();
  private Thread tester = main;

  /** The work has not left yet when we hear of it, so this waits for a later point. */
  private Hold holdAfterStart;

  private Timeline.Event start;
  private int handedOver;
  private int waits;
  private int sleepsOfWorkers;
  private int unnotedVisits;

  /** No other thread has had a part in this test yet, so its own accesses are of no interest. */
  private volatile Thread lonely = main;

  private volatile boolean isOff = true;

  private Threads(Plan plan) {
    super(plan);
    watcher = new Watcher(this, plan);
  }

  static Perturbation start(Plan plan) {
    active = new Threads(plan);
    return active;
  }

  /** Begins the next test's timeline, which takes in the set-up of its class. */
  public static void follow(List<Hold> holds, Consumer<Throwable> whenStuck) {
    Threads self = active;
    if (self == null) {
      return;
    }
    synchronized (self) {
      for (Party party : new ArrayList<>(self.parties.values())) {
        party.visits.clear();
        if (party.thread.getState() == Thread.State.TERMINATED) {
          self.parties.remove(party.thread);
        }
      }
      self.firstWaits.clear();
      self.timeline = new Timeline(self.plan);
      self.holds = holds;
      self.tester = self.main;
      self.lonely = self.watcher.held == null ? self.main : null;
      self.holdAfterStart = null;
      self.handedOver = 0;
      self.waits = 0;
      self.sleepsOfWorkers = 0;
      self.isOff = false;
      self.watcher.begin(!holds.isEmpty(), whenStuck);
    }
  }

  /** Ends the timeline, and returns it as messages. */
  public static List<String[]> end(Throwable thrown) {
    Threads self = active;
    return self == null ? Collections.emptyList() : self.endTimeline(thrown);
  }

  /** A worker that the test left behind shows what it was about to do, and not in the next test. */
  private List<String[]> endTimeline(Throwable thrown) {
    long ended = System.nanoTime();
    while (System.nanoTime() - ended < timeForTakeUps()) {
      Party.spin();
    }
    synchronized (this) {
      if (timeline == null) {
        return Collections.emptyList();
      }
      holds = Collections.emptyList();
      watcher.end();
    }
    watcher.letWorkersCatchUp(lonely == null);
    synchronized (this) {
      long failedAt = assertionErrors.getOrDefault(thrown, ended);
      List<String[]> messages = timeline.messages(failedAt, watcher.hasStoodStill);
      timeline = null;
      isOff = true;
      handOvers.clear();
      assertionErrors.clear();
      return messages;
    }
  }

  private synchronized long timeForTakeUps() {
    long time = 0;
    for (HandOver handOver : handOvers.values()) {
      boolean isToBeHeld =
          !handOver.isTheTest && holdAt(handOver.point(), false, handOver.ordinal) != null;
      time = Math.max(time, isToBeHeld ? LONGEST_TAKE_UP_FOR_A_HOLD : LONGEST_TAKE_UP);
    }
    return watcher.held == null ? time : 0;
  }

  @Override
  synchronized void reset(String name) {
    if (timeline != null) {
      timeline.testBegan = true;
    }
  }

  /** Called by the project's code before what it does at that point. */
  public static void at(int number) {
    Threads self = active;
    if (self != null && (!self.isOff || self.isSampled())) {
      Point point = Point.numbered(number);
      if (point.isClock || Thread.currentThread() != self.lonely) {
        self.stayAt(self.noteVisit(point, null));
      }
    }
  }

  private boolean isSampled() {
    return Thread.currentThread() == tester && ++unnotedVisits % SAMPLED_VISITS == 0;
  }

  /** Called with a thread that is about to start, or a task that is made for another thread. */
  public static void handsOver(Object work) {
    Threads self = active;
    if (self != null && !self.isOff && self.callers.enter()) {
      try {
        self.noteHandOver(work);
      } finally {
        self.callers.leave();
      }
    }
  }

  /** Called by the thread that is about to run that work. */
  public static void takesUp(Object work) {
    Threads self = active;
    if (self != null && !self.isOff) {
      self.stayAt(self.noteTakeUp(work));
    }
  }

  public static void sleeps(TimeUnit unit, long time) {
    if (active != null) {
      active.stayAt(active.holdThatIsDue());
      active.noteWait(unit.toNanos(time), true);
    }
  }

  public static void waitsMillis(long limit) {
    waitsNanos(limit > Long.MAX_VALUE / 1_000_000 ? Long.MAX_VALUE : limit * 1_000_000);
  }

  public static void waitsUntil(long deadline) {
    waitsMillis(Math.max(deadline - System.currentTimeMillis(), 0));
  }

  public static void waitsNanos(long limit) {
    if (active != null) {
      active.noteWait(limit, false);
    }
  }

  public static void woke() {
    waitsNanos(0);
  }

  /** The framework reports a failure only after the tear-down, which may wait for long. */
  public static void assertionFails(Object error) {
    Threads self = active;
    if (self != null && !self.isOff) {
      synchronized (self) {
        if (self.assertionErrors.size() >= MOST_WAITS) {
          self.assertionErrors.clear();
        }
        self.assertionErrors.put(error, System.nanoTime());
      }
    }
  }

  Party party(Thread thread) {
    Party party = parties.get(thread);
    if (party == null) {
      party = new Party(thread);
      parties.put(thread, party);
    }
    return party;
  }

  /** The thread that runs the test itself. */
  Thread tester() {
    return tester.isAlive() ? tester : main;
  }

  /** The framework's own, which waits for the test's. */
  boolean isBystander(Thread thread) {
    return thread == main && thread != tester();
  }

  /** In nanoseconds, where the framework waits for the test's thread; otherwise 0. */
  long timeoutOfTheFramework() {
    return isBystander(main) ? party(main).limit : 0;
  }

  private void stayAt(Timeline.Event held) {
    while (held != null && watcher.held == held) {
      Party.spin();
    }
  }

  /** Returns the event if the thread is to be held at it. */
  private synchronized Timeline.Event noteVisit(Point point, HandOver handOver) {
    if (timeline == null) {
      return null;
    }
    if (handOver == null && handOvers.containsKey(Thread.currentThread())) {
      // A library's own subclass of Thread passes no hook before the project's code.
      return noteTakeUp(Thread.currentThread());
    }
    Party party = party(Thread.currentThread());
    boolean byTheTest = party.thread == tester();
    if (!byTheTest) {
      lonely = null;
    }
    party.limit = 0;
    int count = timeline.count(point, byTheTest);
    int visit = handOver == null ? count : handOver.ordinal;
    Timeline.Event event = timeline.add(party, byTheTest, point, visit);
    if (handOver != null) {
      event.frames = handOver.frames;
      event.inFixture = handOver.inFixture;
    }
    isOff = timeline.progress > MOST_VISITS && watcher.held == null;
    if (byTheTest && watcher.changesOver(event)) {
      return event;
    }
    if (holdThatIsDue() != null) {
      return start;
    }
    for (int index = 0; byTheTest && index < holds.size(); index++) {
      if (watcher.keepsBack(event, holds.get(index))) {
        return event;
      }
    }
    Hold hold = holdAt(point, byTheTest, visit);
    return hold != null && watcher.hold(event, hold) ? event : null;
  }

  /** Begins the hold that waits for the next point or sleep of the test's thread. */
  private synchronized Timeline.Event holdThatIsDue() {
    Hold due = holdAfterStart;
    if (due == null || Thread.currentThread() != tester()) {
      return null;
    }
    holdAfterStart = null;
    return watcher.hold(start, due) ? start : null;
  }

  private Hold holdAt(Point point, boolean byTheTest, int visit) {
    for (Hold hold : holds) {
      if (hold.isAt(point, byTheTest, visit)) {
        return hold;
      }
    }
    return null;
  }

  private synchronized void noteHandOver(Object work) {
    if (work instanceof Thread) {
      party((Thread) work);
    }
    if (timeline == null || handOvers.containsKey(work) || ++handedOver > MOST_HAND_OVERS) {
      return;
    }
    Party party = party(Thread.currentThread());
    boolean byTheTest = party.thread == tester();
    HandOver handOver = new HandOver(new Throwable().getStackTrace());
    handOver.site = handOver.site.isEmpty() && !byTheTest ? party.origin : handOver.site;
    if (handOver.isOnlyACarrier) {
      return;
    }
    if (handOver.isTheTest) {
      if (byTheTest && work instanceof Thread) {
        passTheTestTo((Thread) work);
      } else if (byTheTest) {
        handOvers.put(work, handOver);
      }
    } else if (!handOver.site.isEmpty()) {
      Point point = Point.of(Point.START, handOver.site, "");
      // One count for all threads, as work is known by its line and its number alone.
      handOver.ordinal = timeline.count(point, true);
      handOver.inFixture = !timeline.testBegan;
      Timeline.Event event = timeline.add(party, byTheTest, point, handOver.ordinal);
      event.frames = handOver.frames;
      if (holdAt(point, byTheTest, handOver.ordinal) != null) {
        holdAfterStart = holdAt(point, byTheTest, handOver.ordinal);
        start = event;
      }
      handOvers.put(work, handOver);
      lonely = null;
    }
  }

  /** Returns the event if the thread is to be held before its work. */
  private synchronized Timeline.Event noteTakeUp(Object work) {
    HandOver handOver = handOvers.remove(work);
    Thread thread = Thread.currentThread();
    if (handOver == null || handOver.from == thread || thread == tester()) {
      return null;
    }
    if (handOver.isTheTest) {
      passTheTestTo(thread);
      return null;
    }
    party(thread).origin = handOver.site;
    return noteVisit(handOver.point(), handOver);
  }

  private void passTheTestTo(Thread thread) {
    tester = thread;
    lonely = lonely == null ? null : thread;
  }

  private void noteWait(long limit, boolean isSleep) {
    if (watcher.isWatching(Thread.currentThread())) {
      return;
    }
    synchronized (this) {
      Party party = party(Thread.currentThread());
      party.limit = limit;
      party.waitBegan = System.nanoTime();
      party.sleeps = isSleep;
      party.waitsOnce = false;
      if (limit > 0 && timeline != null && party.thread == tester() && ++waits <= MOST_WAITS) {
        noteWaitOfTheTest(party);
      } else if (isSleep && limit > 0 && timeline != null && ++sleepsOfWorkers <= MOST_SLEEPS) {
        noteSleepOfAWorker(party);
      }
    }
  }

  private void noteSleepOfAWorker(Party party) {
    String site = Point.innermost(Point.ownFrames(new Throwable().getStackTrace()));
    if (!site.isEmpty() && party.thread != tester()) {
      Timeline.Event sleep = timeline.add(party, false, Point.of(Point.SLEEP, site, ""), 1);
      sleep.limit = party.limit;
      sleep.length = party.limit;
    }
  }

  /** A second wait at the same place, reached in the same way, is a loop that polls. */
  private void noteWaitOfTheTest(Party party) {
    String frames = Point.ownFrames(new Throwable().getStackTrace());
    Timeline.Event first = firstWaits.get(frames);
    party.waitsOnce = !frames.isEmpty() && first == null;
    if (party.waitsOnce) {
      Point point = Point.of(party.sleeps ? Point.SLEEP : Point.WAIT, Point.innermost(frames), "");
      // Where there are holds, the watcher notes the waits, with their lengths.
      boolean isWanted = party.sleeps || holds.isEmpty();
      first = isWanted ? timeline.addAnew(party, true, point) : new Timeline.Event();
      first.frames = frames;
      first.limit = party.limit;
      first.length = party.sleeps ? party.limit : 0;
      firstWaits.put(frames, first);
    }
    if (first != null) {
      first.visit++;
    }
  }
}
