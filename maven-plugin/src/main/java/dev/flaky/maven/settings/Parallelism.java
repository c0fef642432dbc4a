package dev.flaky.maven.settings;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The settings by which Surefire runs tests at the same time. */
final class Parallelism {
  private Parallelism() {}

  static boolean hasThreads(Settings settings, List<String> frameworks) {
    // The Platform's provider ignored it until it became the only one.
    boolean isRead =
        !frameworks.equals(Collections.singletonList(Frameworks.PLATFORM))
            || settings.since("3.6.0-M1");
    return !settings.text("parallel").matches("(?i)|none|false") && isRead;
  }

  static Map<String, Object> translate(Settings settings, List<String> frameworks) {
    Map<String, Object> parts = new LinkedHashMap<>();
    if (hasThreads(settings, frameworks)) {
      parts.put("parallel_threads", "Surefire's parallel=" + settings.text("parallel"));
    }
    String forks = settings.text("forkCount");
    if (!forks.matches("|0|1")) {
      parts.put("parallel_forks", "Surefire's forkCount=" + forks);
    }
    return parts;
  }
}
