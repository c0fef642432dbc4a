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

  @Parameter(defaultValue = "${session}", readonly = true, required = true)
  MavenSession session;

  @Parameter(defaultValue = "${project}", readonly = true, required = true)
  MavenProject project;

  // Generated from the engine's table of options, in native/engine/src/options.

  private static final List<String> PATHS =
      Arrays.asList("reports", "log", "known", "history", "library");

  /**
   * What to look for: all, or a comma-separated list of order, idempotence, unordered, environment,
   * timing and parallel. Default: all.
   */
  @Parameter(property = "flaky.kinds")
  private String kinds;

  /**
   * The seed of the shuffles; with the same classes, it gives the same ones on any machine.
   * Default: a new one, printed; 1 for check and shards.
   */
  @Parameter(property = "flaky.seed")
  private String seed;

  /**
   * A cap on each module's wall time, such as 90s or 10m; what is confirmed by then is reported.
   * Default: none.
   */
  @Parameter(property = "flaky.budget")
  private String budget;

  /**
   * Also try every ordered pair of classes, and of methods in a class, and follow every failure.
   * Default: off.
   */
  @Parameter(property = "flaky.thorough")
  private String thorough;

  /**
   * How many test JVMs may run at once. Default: one for each core and each free gigabyte, at most
   * 8.
   */
  @Parameter(property = "flaky.forks")
  private String forks;

  /**
   * Keep to findings that involve these tests, or explain them: an exact id, or Surefire's -Dtest
   * syntax. Default: all.
   */
  @Parameter(property = "flaky.tests")
  private String tests;

  /**
   * Tests that are never run, written as for tests; tests that declare a need for them go too.
   * Default: none.
   */
  @Parameter(property = "flaky.exclude")
  private String exclude;

  /**
   * How long one test may take before it counts as hung, such as 2m. Default: none at first, then
   * from the slowest test.
   */
  @Parameter(property = "flaky.timeout")
  private String timeout;

  /**
   * Keep to what the changes since this git revision can affect; HEAD is uncommitted work. Default:
   * none.
   */
  @Parameter(property = "flaky.since")
  private String since;

  /** This machine's part of the search, as k/n with k from 1. Default: none. */
  @Parameter(property = "flaky.shard")
  private String shard;

  /**
   * A folder, searched recursively: test reports for explain and history, shards' output for merge.
   * Default: the build's own.
   */
  @Parameter(property = "flaky.reports")
  private String reports;

  /**
   * For explain: the console log of the failed build, or a file with a pasted stack trace. Default:
   * none.
   */
  @Parameter(property = "flaky.log")
  private String log;

  /** The list of known flaky tests, for check. Default: flaky-known.txt in the module. */
  @Parameter(property = "flaky.known")
  private String known;

  /** Make check write its findings to the list of known flaky tests. Default: off. */
  @Parameter(property = "flaky.accept")
  private String accept;

  /** Where history keeps its store. Default: .flaky/history.db at the top of the build. */
  @Parameter(property = "flaky.history")
  private String history;

  /** Make repair also apply its verified patches. Default: off. */
  @Parameter(property = "flaky.apply")
  private String apply;

  /** Make replay wait for a debugger on loopback, at port 5005 or the one given. Default: off. */
  @Parameter(property = "flaky.debug")
  private String debug;

  /** Do nothing. Default: off. */
  @Parameter(property = "flaky.skip")
  private String skip;

  /** Also search Failsafe's executions. Default: off. */
  @Parameter(property = "flaky.failsafe")
  private String failsafe;

  /** A native library built for this platform. Default: the one in the jar. */
  @Parameter(property = "flaky.library")
  private String library;

  private void putParameters(Map<String, String> options) {
    options.put("kinds", kinds);
    options.put("seed", seed);
    options.put("budget", budget);
    options.put("thorough", thorough);
    options.put("forks", forks);
    options.put("tests", tests);
    options.put("exclude", exclude);
    options.put("timeout", timeout);
    options.put("since", since);
    options.put("shard", shard);
    options.put("reports", reports);
    options.put("log", log);
    options.put("known", known);
    options.put("accept", accept);
    options.put("history", history);
    options.put("apply", apply);
    options.put("debug", debug);
    options.put("skip", skip);
    options.put("failsafe", failsafe);
    options.put("library", library);
  }

  // End of the generated part.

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
    putParameters(options);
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
