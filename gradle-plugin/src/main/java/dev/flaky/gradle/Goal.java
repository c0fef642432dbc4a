package dev.flaky.gradle;

import java.util.Locale;

/** The engine's goals, in the order in which they run when a command names several. */
enum Goal {
  HISTORY(false, "Records test reports and ranks tests by how they have flaked."),
  MERGE(false, "Joins the reports of shards."),
  DETECT(true, "Finds flaky tests, and names the culprits and the state that they leave."),
  EXPLAIN(true, "Makes a test fail here and says why, from its name, a stack trace or reports."),
  REPLAY(true, "Runs a finding's shortest failing order. Fails while it reproduces."),
  REPAIR(true, "Writes one verified patch for each cause. Detects first if need be."),
  CHECK(true, "Fails on a finding that is not in the list of known flaky tests.");

  final boolean runsTests;
  final String description;

  Goal(boolean runsTests, String description) {
    this.runsTests = runsTests;
    this.description = description;
  }

  static Goal withId(String id) {
    return valueOf(id.toUpperCase(Locale.ROOT));
  }

  boolean writesReport() {
    return this != HISTORY && this != REPLAY;
  }

  String id() {
    return name().toLowerCase(Locale.ROOT);
  }

  String taskName() {
    return "flaky" + name().charAt(0) + id().substring(1);
  }
}
