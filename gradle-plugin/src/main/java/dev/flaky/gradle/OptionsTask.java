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

  @Option(
      option = "kinds",
      description =
          "Kinds of flakiness to look for: any of order, idempotence, unordered, environment "
              + "and timing, or all. Default: order.")
  public void kindsFlag(String value) {
    getFlags().put("kinds", value);
  }

  @Option(
      option = "seed",
      description =
          "Seed of every random choice. Default: new each run; fixed for flakyCheck and shards.")
  public void seedFlag(String value) {
    getFlags().put("seed", value);
  }

  @Option(
      option = "budget",
      description = "Time limit, such as 90s or 10m. What was learnt by then is reported.")
  public void budgetFlag(String value) {
    getFlags().put("budget", value);
  }

  @Option(
      option = "thorough",
      description = "Also cover every ordered pair of classes, and of methods within a class.")
  public void thoroughFlag(boolean value) {
    getFlags().put("thorough", String.valueOf(value));
  }

  @Option(option = "forks", description = "Test JVMs at once. Default: by cores and memory.")
  public void forksFlag(String value) {
    getFlags().put("forks", value);
  }

  @Option(
      option = "tests",
      description =
          "Only findings that involve these tests: an exact id, or patterns such as "
              + "CartTest#total*.")
  public void testsFlag(String value) {
    getFlags().put("tests", value);
  }

  @Option(
      option = "exclude",
      description = "Tests that are never run, in the same syntax as tests.")
  public void excludeFlag(String value) {
    getFlags().put("exclude", value);
  }

  @Option(
      option = "since",
      description =
          "Only what the changes since this git revision can affect. HEAD means uncommitted "
              + "work.")
  public void sinceFlag(String value) {
    getFlags().put("since", value);
  }

  @Option(option = "shard", description = "This machine's part of the work, as k/n with k from 1.")
  public void shardFlag(String value) {
    getFlags().put("shard", value);
  }

  @Option(
      option = "reports",
      description =
          "Folder of test reports to explain or record, or of shards' output to merge. Default:"
              + " the build's own.")
  public void reportsFlag(String value) {
    getFlags().put("reports", value);
  }

  @Option(option = "log", description = "Console log of the failed build, for flakyExplain.")
  public void logFlag(String value) {
    getFlags().put("log", value);
  }

  @Option(
      option = "apply",
      description = "Make flakyRepair apply its verified patches to the sources.")
  public void applyFlag(boolean value) {
    getFlags().put("apply", String.valueOf(value));
  }

  @Option(option = "skip", description = "Do nothing.")
  public void skipFlag(boolean value) {
    getFlags().put("skip", String.valueOf(value));
  }

  @Option(
      option = "timeout",
      description =
          "Time after which one test counts as hung, such as 2m. Default: from the normal run.")
  public void timeoutFlag(String value) {
    getFlags().put("timeout", value);
  }

  @Option(option = "known", description = "The list of known flaky tests, for flakyCheck.")
  public void knownFlag(String value) {
    getFlags().put("known", value);
  }

  @Option(
      option = "accept",
      description = "Make flakyCheck write its findings to the list of known flaky tests.")
  public void acceptFlag(boolean value) {
    getFlags().put("accept", String.valueOf(value));
  }

  @Option(option = "history", description = "The store that flakyHistory keeps.")
  public void historyFlag(String value) {
    getFlags().put("history", value);
  }

  @Option(
      option = "library",
      description = "A native library to load in place of the one in the plugin.")
  public void libraryFlag(String value) {
    getFlags().put("library", value);
  }

  @Option(
      option = "test-task",
      description = "Name of the Test task whose tests and settings are used. Default: test.")
  public void testTaskFlag(String value) {
    getFlags().put("testTask", value);
  }
}
