package dev.flaky.perturb;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Random;

/**
 * Holds threads up where a busy machine might. The pauses of one test add up to no more than the
 * plan allows, so a generous timeout is never reached.
 */
public final class Timing extends Perturbation {
  private static final String[] FRAMEWORK_THREADS = {"time-limited", "junit", "testng", "flaky"};

  /** How long after the end of a fixed sleep a held worker goes on. */
  private static final long MARGIN_MILLIS = 40;

  private static volatile Timing active;

  private final long seed;

  /** Which threads are held up: {@code workers}, {@code test} or {@code any}. */
  private final String late;

  private final long longestPause;
  private final long longestSleep;
  private final Load load;
  private final ThreadLocal<Boolean> worker = new ThreadLocal<>();
  private final Map<String, Integer> visits = new HashMap<>();

  private String test = "";
  private long allowance;
  private boolean threaded;
  private volatile long fixedSleepEnds = System.nanoTime();

  private Timing(Plan plan) {
    super(plan);
    seed = Long.parseLong(plan.get("seed"));
    late = plan.get("late");
    longestPause = Long.parseLong(plan.get("pause"));
    longestSleep = Long.parseLong(plan.get("sleep"));
    load = new Load(Long.parseLong(plan.get("load")));
  }

  static Perturbation start(Plan plan) {
    active = new Timing(plan);
    return active;
  }

  @Override
  synchronized void reset(String name) {
    // The invocations of one test go on counting, so that each draws other random numbers.
    if (!name.equals(test)) {
      test = name;
      visits.clear();
    }
    allowance = Long.parseLong(plan.get("allowance"));
    threaded = false;
    fixedSleepEnds = System.nanoTime();
  }

  /** Called when a thread begins, and when a pool's or a timer's thread takes up a task. */
  public static void handedOver() {
    Timing self = active;
    if (self != null && self.takesPart()) {
      self.worker.set(true);
      if (self.visit("worker", "")) {
        self.outlastFixedSleep();
      }
    }
  }

  /** Called before project code locks, waits or reads a clock, and after it hands work over. */
  public static void at(String what, String site) {
    if (active != null) {
      active.visit(what, site);
    }
  }

  /** Called before project code sleeps. */
  public static void sleeps(long millis, String site) {
    Timing self = active;
    if (self == null) {
      return;
    }
    if (self.isWorker()) {
      self.visit("work", site);
      return;
    }
    self.visit("sleep", site);
    // A line that sleeps again is polling, and a long sleep is a generous one.
    if (self.count("first " + site) == 1 && millis <= self.longestSleep) {
      self.fixedSleepEnds = System.nanoTime() + MILLISECONDS.toNanos(millis + MARGIN_MILLIS);
    }
  }

  /** Stands in for the seed that the JDK would pick, so that a run can be repeated. */
  public static long seed(String site) {
    Timing self = active;
    if (self == null) {
      return new Random().nextLong();
    }
    self.trace.add("random", site, "", null);
    synchronized (self) {
      return mix(self.draw(site, self.count(site)), self.test.hashCode());
    }
  }

  /** A framework's own thread runs the test itself, and the test's own thread may help a pool. */
  private boolean takesPart() {
    String name = Thread.currentThread().getName().toLowerCase(Locale.ROOT);
    for (String part : FRAMEWORK_THREADS) {
      if (name.contains(part)) {
        return false;
      }
    }
    return !name.equals("main");
  }

  private boolean isWorker() {
    return worker.get() != null;
  }

  /** Returns whether the thread was held up. */
  private boolean visit(String what, String site) {
    if (!what.equals("lock")) {
      trace.add(what, site, "", null);
    }
    long millis = pauseFor(what, site);
    if (millis > 0) {
      load.start();
      pause(millis);
    }
    return millis > 0;
  }

  /**
   * Pauses shrink as a line is visited again, so that a loop leaves some allowance for the rest.
   */
  private synchronized long pauseFor(String what, String site) {
    threaded |= what.equals("worker") || what.equals("start");
    if (what.equals("random") || what.equals("wait") || (what.equals("lock") && !threaded)) {
      return 0;
    }
    int visit = count(what + site);
    Random random = new Random(draw(what + site, visit));
    boolean chosen =
        late.equals("any") ? random.nextBoolean() : late.equals("workers") == isWorker();
    long longest = (what.equals("clock") || what.equals("lock") ? longestPause / 8 : longestPause);
    long half = longest / visit / 2;
    long millis = chosen ? Math.min(half + random.nextInt((int) half + 1), allowance) : 0;
    allowance -= millis;
    return millis;
  }

  /** This costs no allowance: the test is asleep meanwhile, and not waiting against a deadline. */
  private void outlastFixedSleep() {
    pause(NANOSECONDS.toMillis(fixedSleepEnds - System.nanoTime()));
  }

  private synchronized int count(String point) {
    int count = visits.getOrDefault(point, 0) + 1;
    visits.put(point, count);
    return count;
  }

  private long draw(String point, int visit) {
    return mix(mix(seed, point.hashCode()), visit);
  }

  private static void pause(long millis) {
    try {
      if (millis > 0) {
        Thread.sleep(millis);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
