package dev.flaky.perturb;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** Stands in for the seeds that the JDK would pick, so that a run can be repeated. */
public final class Draws extends Perturbation {
  private static volatile Draws active;

  private final long seed;
  private final Map<String, Integer> visits = new HashMap<>();
  private String test = "";

  private Draws(Plan plan) {
    super(plan);
    seed = Long.parseLong(plan.get("seed"));
  }

  static Perturbation start(Plan plan) {
    active = new Draws(plan);
    return active;
  }

  @Override
  synchronized void reset(String name) {
    // The invocations of one test go on counting, so that each draws other numbers.
    if (!name.equals(test)) {
      test = name;
      visits.clear();
    }
  }

  /** Called before project code uses a source that cannot be given a seed. */
  public static void draws(String site) {
    if (active != null) {
      active.trace.add("random", site, "", null);
    }
  }

  public static long seed(String site) {
    Draws self = active;
    if (self == null) {
      return new Random().nextLong();
    }
    draws(site);
    synchronized (self) {
      int visit = self.visits.getOrDefault(site, 0) + 1;
      self.visits.put(site, visit);
      return mix(mix(mix(self.seed, site.hashCode()), visit), self.test.hashCode());
    }
  }
}
