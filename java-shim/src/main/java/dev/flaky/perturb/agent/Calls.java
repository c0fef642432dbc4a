package dev.flaky.perturb.agent;

import dev.flaky.perturb.Clock;
import dev.flaky.perturb.Collector;
import dev.flaky.perturb.Draws;
import dev.flaky.perturb.Sharing;
import dev.flaky.perturb.Threads;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** What rewritten classes call. A named module can reach this class, but not the hooks. */
public final class Calls {
  private Calls() {}

  public static void at(int point) {
    Threads.at(point);
  }

  /** A subclass of {@code Thread} that overrides {@code run} passes no hook in the JDK. */
  public static void runs(Object runnable) {
    if (runnable == Thread.currentThread()) {
      Threads.takesUp(runnable);
    }
  }

  public static void sleeps(long millis) {
    Threads.sleeps(TimeUnit.MILLISECONDS, millis);
  }

  public static void sleeps(Duration time) {
    sleeps(time.toMillis());
  }

  public static void waits(long millis) {
    Threads.waitsMillis(millis);
  }

  public static void woke() {
    Threads.woke();
  }

  public static long currentTimeMillis() {
    return Clock.millis(System.currentTimeMillis());
  }

  public static long real(long shifted) {
    return Clock.real(shifted);
  }

  public static void refers(boolean softly) {
    Collector.refers(softly);
  }

  public static void line(String className) {
    Collector.line(className);
  }

  public static void testLine() {
    Sharing.line();
  }

  public static void uses(Object owner, int access) {
    Sharing.uses(owner, access);
  }

  public static void holds(Object value, int access) {
    Sharing.holds(value, access);
  }

  public static void changes(Object receiver, int access) {
    Sharing.changes(receiver, access);
  }

  public static void mocks() {
    Sharing.mocks();
  }

  public static void returned(Object result) {
    Draws.returned(result);
  }
}
