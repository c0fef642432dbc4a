package dev.flaky.perturb;

import java.util.ArrayList;
import java.util.List;

/** The runner's view of the plan's parts. Without a plan, every call does nothing. */
public abstract class Perturbation {
  private static final String PLAN_PROPERTY = "dev.flaky.perturb";

  /** Null without a plan. The JDK loads this class too early for a static initialiser. */
  private static volatile List<Perturbation> parts;

  final Plan plan;
  final Trace trace;
  final Callers callers = new Callers();

  Perturbation(Plan plan) {
    this.plan = plan;
    this.trace = new Trace(plan);
  }

  /** Switches the hooks on. Until then the patched JDK behaves as the real one does. */
  public static void begin() {
    String file = System.clearProperty(PLAN_PROPERTY);
    if (file == null) {
      return;
    }
    List<Perturbation> started = new ArrayList<>();
    for (Plan plan : Plan.read(file)) {
      started.add(startPart(plan));
    }
    parts = started;
  }

  private static Perturbation startPart(Plan plan) {
    switch (plan.get("part")) {
      case "unordered":
        return Unordered.start(plan);
      case "environment":
        return Environment.start(plan);
      case "clock":
        return Clock.start(plan);
      case "inputs":
        return Inputs.start(plan);
      case "sharing":
        return Sharing.start(plan);
      default:
        return Threads.start(plan);
    }
  }

  /** The name is the same in every JVM, whichever other tests are selected. */
  public static void testStarts(String name) {
    if (parts != null) {
      for (Perturbation part : parts) {
        part.reset(name);
      }
    }
  }

  /** Credits the test with all that was touched since the previous one ended. */
  public static void testEnded(String locator) {
    if (parts != null) {
      for (Perturbation part : parts) {
        part.testEnded();
        part.trace.write(locator);
      }
    }
  }

  /** Forgets earlier tests, so that this one is treated as it would be alone. */
  abstract void reset(String name);

  void testEnded() {}

  /** Derives one seed from another. This is the finaliser of SplitMix64. */
  static long mix(long seed, long value) {
    long bits = (seed ^ value) + 0x9e3779b97f4a7c15L;
    bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
    bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
    return bits ^ (bits >>> 31);
  }
}
