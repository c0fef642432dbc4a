package shop;

import dev.flaky.runner.Probe;

/** Prints identity hashes that it draws after the probe, if asked for, has read the objects. */
public final class Hashes {
  static Object[] state = {new Object(), new Shop.Node(), new java.util.ArrayList<>()};

  public static void main(String[] arguments) throws Exception {
    // The runner has always looked once before the first test.
    Probe.look(false);
    state[0] = new Object();
    if (Boolean.parseBoolean(arguments[0])) {
      Probe.look(true);
    }
    for (Object object : new Object[] {state, state[0], state[1], Shop.Node.class, new Object()}) {
      System.out.println(System.identityHashCode(object));
    }
  }
}
