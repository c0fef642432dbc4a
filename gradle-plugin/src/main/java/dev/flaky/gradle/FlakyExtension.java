package dev.flaky.gradle;

import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.file.RegularFileProperty;
import org.gradle.api.provider.Property;

/**
 * The {@code flaky} block of a build script. A project inherits what it does not set from its
 * parent, and the command line overrides both.
 */
public interface FlakyExtension {
  // Generated from the engine's table of options, in native/engine/src/options.

  /**
   * What to look for: all, or a comma-separated list of order, idempotence, unordered, environment,
   * timing and parallel. Default: all.
   */
  Property<String> getKinds();

  /**
   * The seed of the shuffles; with the same classes, it gives the same ones on any machine.
   * Default: a new one, printed; 1 for check and shards.
   */
  Property<Long> getSeed();

  /**
   * A cap on each module's wall time, such as 90s or 10m; what is confirmed by then is reported.
   * Default: none.
   */
  Property<String> getBudget();

  /**
   * Also try every ordered pair of classes, and of methods in a class, and follow every failure.
   * Default: off.
   */
  Property<Boolean> getThorough();

  /**
   * How many test JVMs may run at once. Default: one for each core and each free gigabyte, at most
   * 8.
   */
  Property<Integer> getForks();

  /**
   * Keep to findings that involve these tests, or explain them: an exact id, or Surefire's -Dtest
   * syntax. Default: all.
   */
  Property<String> getTests();

  /**
   * Tests that are never run, written as for tests; tests that declare a need for them go too.
   * Default: none.
   */
  Property<String> getExclude();

  /**
   * How long one test may take before it counts as hung, such as 2m. Default: none at first, then
   * from the slowest test.
   */
  Property<String> getTimeout();

  /**
   * Keep to what the changes since this git revision can affect; HEAD is uncommitted work. Default:
   * none.
   */
  Property<String> getSince();

  /** This machine's part of the search, as k/n with k from 1. Default: none. */
  Property<String> getShard();

  /**
   * A folder, searched recursively: test reports for explain and history, shards' output for merge.
   * Default: the build's own.
   */
  DirectoryProperty getReports();

  /**
   * For explain: the console log of the failed build, or a file with a pasted stack trace. Default:
   * none.
   */
  RegularFileProperty getLog();

  /** The list of known flaky tests, for check. Default: flaky-known.txt in the module. */
  RegularFileProperty getKnown();

  /** Make check write its findings to the list of known flaky tests. Default: off. */
  Property<Boolean> getAccept();

  /** Where history keeps its store. Default: .flaky/history.db at the top of the build. */
  RegularFileProperty getHistory();

  /** Make repair also apply its verified patches. Default: off. */
  Property<Boolean> getApply();

  /** Make replay wait for a debugger on loopback, at port 5005 or the one given. Default: off. */
  Property<String> getDebug();

  /** Do nothing. Default: off. */
  Property<Boolean> getSkip();

  /** The Test task to search. Default: test, else jvmTest or Android's for the debug variant. */
  Property<String> getTestTask();

  /** A native library built for this platform. Default: the one in the jar. */
  RegularFileProperty getLibrary();

  // End of the generated part.
}
