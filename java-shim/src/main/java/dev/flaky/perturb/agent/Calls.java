package dev.flaky.perturb.agent;

import dev.flaky.perturb.Timing;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** What rewritten classes call. A named module can reach this class, but not {@link Timing}. */
public final class Calls {
  private Calls() {}

  public static void at(String what, String site) {
    Timing.at(what, site);
  }

  /** A subclass of {@code Thread} that overrides {@code run} passes no hook in the JDK. */
  public static void runs(Object runnable) {
    if (runnable == Thread.currentThread()) {
      Timing.handedOver();
    }
  }

  public static void sleep(long millis, String site) throws InterruptedException {
    Timing.sleeps(millis, site);
    Thread.sleep(millis);
  }

  public static void sleep(TimeUnit unit, long time, String site) throws InterruptedException {
    Timing.sleeps(unit.toMillis(time), site);
    unit.sleep(time);
  }

  public static long seed(String site) {
    return Timing.seed(site);
  }

  public static double random(String site) {
    return new Random(Timing.seed(site)).nextDouble();
  }
}
