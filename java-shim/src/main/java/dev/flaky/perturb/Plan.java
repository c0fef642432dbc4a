package dev.flaky.perturb;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the engine wants of one part of the patched JDK. */
final class Plan {
  final String file;
  private final Map<String, String> settings = new HashMap<>();
  private final Set<String> sites = new HashSet<>();

  private Plan(String file) {
    this.file = file;
  }

  /** Each line has a name, a tab and a value. One named {@code part} begins the next plan. */
  static List<Plan> read(String file) {
    List<Plan> plans = new ArrayList<>();
    try {
      for (String line : Files.readAllLines(Paths.get(file), UTF_8)) {
        String[] fields = line.split("\t", 2);
        if (fields[0].equals("part")) {
          plans.add(new Plan(file));
        }
        Plan plan = plans.get(plans.size() - 1);
        if (fields[0].equals("site")) {
          plan.sites.add(fields[1]);
        } else {
          plan.settings.put(fields[0], fields[1]);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return plans;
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
