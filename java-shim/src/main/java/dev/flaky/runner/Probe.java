package dev.flaky.runner;

/** The hooks that the probe implements, when it is loaded as an agent. */
final class Probe {
  private Probe() {}

  /** What changed since the last look, as JSON, or null if nothing did. */
  static native String look(boolean classEnded);

  /** Reads the first values of what has been set up for the test. */
  static native void testStarts();

  /** Puts back the user's files that this JVM has changed. */
  static native void putBack();
}
