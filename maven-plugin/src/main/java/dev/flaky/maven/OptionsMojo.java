package dev.flaky.maven;

import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;

/** The options that all goals share. They stay text, because the engine checks them. */
abstract class OptionsMojo extends AbstractMojo {
  private static final String PREFIX = "flaky.";
  private static final List<String> PATHS =
      Arrays.asList("reports", "log", "known", "history", "library");

  @Parameter(defaultValue = "${session}", readonly = true, required = true)
  MavenSession session;

  @Parameter(defaultValue = "${project}", readonly = true, required = true)
  MavenProject project;

  /**
   * What to look for: any of order (the default), idempotence, unordered, environment and timing,
   * or all.
   */
  @Parameter(property = "flaky.kinds")
  private String kinds;

  /**
   * Decides the shuffled orders. New for each run by default, but fixed for check and for shards.
   */
  @Parameter(property = "flaky.seed")
  private String seed;

  /** A cap on each module's time, such as 90s or 10m. What was learnt by then is reported. */
  @Parameter(property = "flaky.budget")
  private String budget;

  /** If true, also covers every ordered pair of classes, and of methods within a class. */
  @Parameter(property = "flaky.thorough")
  private String thorough;

  /** How many test JVMs run at once. By default, as many as the cores and the memory allow. */
  @Parameter(property = "flaky.forks")
  private String forks;

  /** Only findings that involve these tests: an exact id, or the syntax of Surefire's -Dtest. */
  @Parameter(property = "flaky.tests")
  private String tests;

  /** Tests that must never be run, such as those that use a shared server. Written as for tests. */
  @Parameter(property = "flaky.exclude")
  private String exclude;

  /** Only what the changes since this git revision can affect. HEAD means uncommitted work. */
  @Parameter(property = "flaky.since")
  private String since;

  /** This machine's part of the search, as k/n with k from 1. */
  @Parameter(property = "flaky.shard")
  private String shard;

  /** How long one test may run before it counts as hung, such as 2m. */
  @Parameter(property = "flaky.timeout")
  private String timeout;

  /**
   * For explain, history and merge: a folder of reports, searched recursively. Explain and history
   * take the build's own by default.
   */
  @Parameter(property = "flaky.reports")
  private String reports;

  /** For explain: the console log of the build that wrote the reports. */
  @Parameter(property = "flaky.log")
  private String log;

  /** If true, repair also applies its verified patches to the sources. */
  @Parameter(property = "flaky.apply")
  private String apply;

  /** For check: the file that lists the known flaky tests. */
  @Parameter(property = "flaky.known")
  private String known;

  /** If true, check writes its findings to the list of known flaky tests instead of failing. */
  @Parameter(property = "flaky.accept")
  private String accept;

  /** Where the history of test results is stored. */
  @Parameter(property = "flaky.history")
  private String history;

  /** If true, also takes the integration tests that Failsafe runs. */
  @Parameter(property = "flaky.failsafe")
  private String failsafe;

  /** A build of the native library to load in place of the one in the plugin. */
  @Parameter(property = "flaky.library")
  private String library;

  /** If true, does nothing. */
  @Parameter(property = "flaky.skip")
  private String skip;

  /** Returns the options by name. The command line beats the pom, so that printed commands work. */
  final Map<String, String> options() {
    Map<String, String> options = configured();
    resolvePaths(options, project.getBasedir().toPath());
    options.putAll(onCommandLine());
    resolvePaths(options, Paths.get(session.getSystemProperties().getProperty("user.dir")));
    return options;
  }

  final boolean isOn(String option) {
    String value = options().get(option);
    return value != null && (value.trim().isEmpty() || Boolean.parseBoolean(value.trim()));
  }

  /** Includes misspelt names, for the engine to refuse. */
  final Map<String, String> onCommandLine() {
    Map<String, String> options = new TreeMap<>();
    Properties given = session.getUserProperties();
    for (String name : given.stringPropertyNames()) {
      // A pom may have a property of its own with our prefix, such as the plugin's version.
      if (name.startsWith(PREFIX) && !name.equals(PREFIX + "version")) {
        options.put(name.substring(PREFIX.length()), given.getProperty(name));
      }
    }
    return options;
  }

  private Map<String, String> configured() {
    Map<String, String> options = new TreeMap<>();
    options.put("kinds", kinds);
    options.put("seed", seed);
    options.put("budget", budget);
    options.put("thorough", thorough);
    options.put("forks", forks);
    options.put("tests", tests);
    options.put("exclude", exclude);
    options.put("since", since);
    options.put("shard", shard);
    options.put("timeout", timeout);
    options.put("reports", reports);
    options.put("log", log);
    options.put("apply", apply);
    options.put("known", known);
    options.put("accept", accept);
    options.put("history", history);
    options.put("failsafe", failsafe);
    options.put("library", library);
    options.put("skip", skip);
    options.values().removeIf(value -> Objects.toString(value, "").trim().isEmpty());
    return options;
  }

  private static void resolvePaths(Map<String, String> options, Path base) {
    options.replaceAll(
        (name, value) ->
            PATHS.contains(name) && !value.trim().isEmpty()
                ? base.resolve(value.trim()).toString()
                : value);
  }
}
