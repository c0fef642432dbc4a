package dev.flaky.runner;

/** The hook that the state probe implements, when it is loaded as an agent. */
final class Probe {
  private Probe() {}

  /** What changed since the last look, as JSON, or null if nothing did. */
  static native String look(boolean classEnded);
}
