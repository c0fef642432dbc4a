package dev.flaky.perturb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What the engine wants of this JVM: a file with a name, a tab and a value on each line. */
final class Plan {
  final String file;
  private final Map<String, String> settings = new HashMap<>();
  private final Set<String> sites = new HashSet<>();

  Plan(String file) {
    this.file = file;
    try {
      for (String line : Files.readAllLines(Paths.get(file), UTF_8)) {
        String[] fields = line.split("\t", 2);
        if (fields[0].equals("site")) {
          sites.add(fields[1]);
        } else {
          settings.put(fields[0], fields[1]);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Empty if the plan does not have it. */
  String get(String name) {
    return settings.getOrDefault(name, "");
  }

  /** A plan that lists no sites covers them all. */
  boolean covers(String site) {
    return sites.isEmpty() || sites.contains(site);
  }
}
