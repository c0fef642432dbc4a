package dev.flaky.runner;

import java.util.List;

/**
 * Drives one test framework. It makes no decision: it describes tests, and runs those it is given.
 */
public interface Framework {
  /** The tests in the candidate classes, in the order in which the build would run them. */
  Node discover(List<String> candidates) throws Exception;

  /** Does what the build does before its first test, given the whole order. */
  default void prepare(List<Unit> order) throws Exception {}

  /** Whether one execution of the framework can go on from one unit to the other. */
  boolean joins(Address previous, Address next);

  /** Whether one execution can hold repeats too. Each unit then has its own fixtures. */
  default boolean takesAnyOrder(Address address) {
    return false;
  }

  /**
   * Runs units as one execution. As a rule they are all different, and keep each group together.
   */
  void run(List<Unit> units) throws Exception;

  /** Likewise, through the framework's own means of running tests at the same time. */
  default void runInCompany(List<Unit> units, Company company) throws Exception {
    run(units);
  }

  /** Does what the build does after its last test. */
  default void close() throws Exception {}
}
