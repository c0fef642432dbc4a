package dev.flaky.runner;

/** How a framework finds a unit again, in another JVM. */
public final class Address {
  /** The name of the framework that runs it. */
  public final String framework;

  /** The class to hand to the framework: the test's own, an outer class or a suite. */
  public final String owner;

  /** Where the unit is within that class, in the framework's own terms. */
  public final String path;

  public Address(String framework, String owner, String path) {
    this.framework = framework;
    this.owner = owner;
    this.path = path;
  }
}
