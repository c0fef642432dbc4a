package dev.flaky.maven.settings;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The settings by which Surefire runs tests at the same time. */
final class Parallelism {
  private Parallelism() {}

  static Map<String, Object> translate(Settings settings, List<String> frameworks) {
    Map<String, Object> parts = new LinkedHashMap<>();
    String parallel = settings.text("parallel");
    // The Platform's provider ignored it until it became the only one.
    boolean isRead =
        !frameworks.equals(Collections.singletonList(Frameworks.PLATFORM))
            || settings.since("3.6.0-M1");
    if (isRead && !parallel.matches("(?i)|none|false")) {
      parts.put("parallel_threads", "Surefire's parallel=" + parallel);
    }
    String forks = settings.text("forkCount");
    if (!forks.matches("|0|1")) {
      parts.put("parallel_forks", "Surefire's forkCount=" + forks);
    }
    return parts;
  }
}
