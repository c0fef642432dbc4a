package dev.flaky.gradle;

import org.gradle.api.DefaultTask;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.options.Option;
import org.gradle.work.DisableCachingByDefault;

/**
 * The options as flags, which {@code gradle help --task} lists. They stay text, for the engine to
 * check.
 */
@DisableCachingByDefault(because = "Each run is a new experiment")
public abstract class OptionsTask extends DefaultTask {
  /** Returns the options that were given as flags, by name. */
  @Internal
  protected abstract MapProperty<String, String> getFlags();

  // Generated from the engine's table of options, in native/engine/src/options.

  @Option(
      option = "kinds",
      description =
          "What to look for: all, or a comma-separated list of order, idempotence, "
              + "unordered, environment, timing and parallel. Default: all.")
  public void kindsFlag(String value) {
    getFlags().put("kinds", value);
  }

  @Option(
      option = "seed",
      description =
          "The seed of the shuffles; with the same classes, it gives the same ones on any "
              + "machine. Default: a new one, printed; 1 for check and shards.")
  public void seedFlag(String value) {
    getFlags().put("seed", value);
  }

  @Option(
      option = "budget",
      description =
          "A cap on each module's wall time, such as 90s or 10m; what is confirmed by "
              + "then is reported. Default: none.")
  public void budgetFlag(String value) {
    getFlags().put("budget", value);
  }

  @Option(
      option = "thorough",
      description =
          "Also try every ordered pair of classes, and of methods in a class, and follow "
              + "every failure. Default: off.")
  public void thoroughFlag(boolean value) {
    getFlags().put("thorough", String.valueOf(value));
  }

  @Option(
      option = "forks",
      description =
          "How many test JVMs may run at once. Default: one for each core and each free "
              + "gigabyte, at most 8.")
  public void forksFlag(String value) {
    getFlags().put("forks", value);
  }

  @Option(
      option = "tests",
      description =
          "Keep to findings that involve these tests, or explain them: an exact id, or "
              + "Surefire's -Dtest syntax. Default: all.")
  public void testsFlag(String value) {
    getFlags().put("tests", value);
  }

  @Option(
      option = "exclude",
      description =
          "Tests that are never run, written as for tests; tests that declare a need for "
              + "them go too. Default: none.")
  public void excludeFlag(String value) {
    getFlags().put("exclude", value);
  }

  @Option(
      option = "timeout",
      description =
          "How long one test may take before it counts as hung, such as 2m. Default: none "
              + "at first, then from the slowest test.")
  public void timeoutFlag(String value) {
    getFlags().put("timeout", value);
  }

  @Option(
      option = "since",
      description =
          "Keep to what the changes since this git revision can affect; HEAD is "
              + "uncommitted work. Default: none.")
  public void sinceFlag(String value) {
    getFlags().put("since", value);
  }

  @Option(
      option = "shard",
      description = "This machine's part of the search, as k/n with k from 1. Default: " + "none.")
  public void shardFlag(String value) {
    getFlags().put("shard", value);
  }

  @Option(
      option = "reports",
      description =
          "A folder, searched recursively: test reports for explain and history, shards' "
              + "output for merge. Default: the build's own.")
  public void reportsFlag(String value) {
    getFlags().put("reports", value);
  }

  @Option(
      option = "log",
      description =
          "For explain: the console log of the failed build, or a file with a pasted "
              + "stack trace. Default: none.")
  public void logFlag(String value) {
    getFlags().put("log", value);
  }

  @Option(
      option = "known",
      description =
          "The list of known flaky tests, for check. Default: flaky-known.txt in the " + "module.")
  public void knownFlag(String value) {
    getFlags().put("known", value);
  }

  @Option(
      option = "accept",
      description =
          "Make check write its findings to the list of known flaky tests. Default: " + "off.")
  public void acceptFlag(boolean value) {
    getFlags().put("accept", String.valueOf(value));
  }

  @Option(
      option = "history",
      description =
          "Where history keeps its store. Default: .flaky/history.db at the top of the " + "build.")
  public void historyFlag(String value) {
    getFlags().put("history", value);
  }

  @Option(
      option = "apply",
      description = "Make repair also apply its verified patches. Default: off.")
  public void applyFlag(boolean value) {
    getFlags().put("apply", String.valueOf(value));
  }

  @Option(
      option = "debug-jvm",
      description =
          "Make replay wait for a debugger on loopback, at port 5005 or the one given. "
              + "Default: off.")
  public void debugFlag(boolean value) {
    getFlags().put("debug", String.valueOf(value));
  }

  @Option(option = "skip", description = "Do nothing. Default: off.")
  public void skipFlag(boolean value) {
    getFlags().put("skip", String.valueOf(value));
  }

  @Option(
      option = "test-task",
      description =
          "The Test task to search. Default: test, else jvmTest or Android's for the "
              + "debug variant.")
  public void testTaskFlag(String value) {
    getFlags().put("testTask", value);
  }

  @Option(
      option = "library",
      description = "A native library built for this platform. Default: the one in the " + "jar.")
  public void libraryFlag(String value) {
    getFlags().put("library", value);
  }

  // End of the generated part.
}
