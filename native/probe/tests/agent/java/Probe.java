package dev.flaky.runner;

/** Stands in for the runner's hook. */
public final class Probe {
  public static native String look(boolean classEnded);
}
