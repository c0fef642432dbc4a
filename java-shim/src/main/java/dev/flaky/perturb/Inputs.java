package dev.flaky.perturb;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Gives each test the answer that the engine has for it, and notes what it asks for. The JDK calls
 * the hooks from its first moments, so none has a static initialiser.
 */
public final class Inputs extends Perturbation {
  /** Of one sort in one test. More would only slow it down. */
  static final int MOST_STACKS = 40;

  private static volatile Inputs active;

  /** Each is made anew for each test. */
  volatile Readings readings;

  volatile Draws draws;
  volatile Collector collector;
  volatile Sockets sockets;

  /** Those of the servers in this JVM. */
  final Set<Integer> ownPorts = ConcurrentHashMap.newKeySet();

  /** Fails the test at hand, and ends the JVM. */
  volatile Consumer<Throwable> whenStuck;

  private Object followed;

  private Inputs(Plan plan) {
    super(plan);
  }

  static Perturbation start(Plan plan) {
    Inputs inputs = new Inputs(plan);
    inputs.begin("", "", Answer.usual());
    active = inputs;
    return inputs;
  }

  /** Null where there is no plan for inputs. */
  static Inputs active() {
    return active;
  }

  /** From now on, {@code answer} holds, which may be null. All invocations of a unit share it. */
  public static void follow(
      Object unit, String className, String name, Answer answer, Consumer<Throwable> whenStuck) {
    Inputs self = active;
    if (self != null && self.followed != unit && self.callers.enter()) {
      try {
        self.followed = unit;
        self.whenStuck = whenStuck;
        self.begin(className, name, answer == null ? Answer.usual() : answer);
      } finally {
        self.callers.leave();
      }
    }
  }

  private void begin(String className, String name, Answer answer) {
    if (readings != null) {
      readings.end();
    }
    readings = new Readings(this, answer);
    draws = new Draws(this, answer, name);
    collector = new Collector(this, answer, className);
    sockets = new Sockets(this, answer);
  }

  @Override
  void reset(String name) {}

  /** Credits it to the innermost line of the project. */
  void note(String what, String value, Throwable origin) {
    if (trace.on) {
      trace.add(what, Point.innermost(Point.ownFrames(origin.getStackTrace())), value, origin);
    }
  }
}
