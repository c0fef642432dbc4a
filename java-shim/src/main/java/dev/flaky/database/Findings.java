package dev.flaky.database;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What there is to tell the engine about all databases. */
final class Findings {
  /** Changes are kept, with their lines, even where the database ends with the JVM. */
  boolean isRecording;

  /** For each table, how the last statement to change it spelt it, and where that was. */
  final Map<String, String> spellings = new HashMap<>();

  final Map<String, Throwable> origins = new HashMap<>();

  private final Map<String, Rows[]> changed = new LinkedHashMap<>();
  private final Set<String> used = new LinkedHashSet<>();
  private final Map<String, Integer> draws = new HashMap<>();
  private final Set<String> drawnFrom = new LinkedHashSet<>();
  private final Set<String> reasons = new LinkedHashSet<>();

  void ran(Sql sql) {
    Stream.concat(sql.reads.stream(), sql.writes.keySet().stream())
        .forEach(table -> used.add("table:" + Sql.name(table)));
    sql.sequences.forEach(sequence -> used.add("sequence:" + sequence));
    drawnFrom.addAll(sql.sequences);
  }

  void changed(String table, Rows before, Rows after) {
    changed.computeIfAbsent(table, name -> new Rows[] {before, after})[1] = after;
  }

  void wrote(String table, String spelling, Throwable origin) {
    spellings.put(table, spelling);
    origins.put(table, origin);
  }

  void cannotUndo(String reason) {
    reasons.add(reason);
  }

  /** The messages about what is new since the last call. */
  List<String[]> take(boolean withState, boolean classEnded) {
    List<String[]> messages = new ArrayList<>();
    reasons.forEach(reason -> messages.add(new String[] {"kept", reason}));
    String boundary = Boolean.toString(classEnded);
    if (withState) {
      used.forEach(name -> messages.add(new String[] {"stored", boundary, name}));
      changed.forEach(
          (name, rows) -> {
            if (rows[0].fingerprint() != rows[1].fingerprint()
                && !Arrays.asList(rows).contains(Rows.TOO_MANY)) {
              boolean isAlike = rows[0].columns.equals(rows[1].columns);
              String difference = isAlike ? Change.between(name, rows[0], rows[1]).describe() : "";
              messages.add(
                  new String[] {
                    "stored",
                    boundary,
                    "table:" + name,
                    Long.toString(rows[0].fingerprint()),
                    rows[0].describe(),
                    Long.toString(rows[1].fingerprint()),
                    rows[1].describe(),
                    difference
                  });
            }
          });
      for (String name : drawnFrom) {
        int tests = draws.merge(name, 1, Integer::sum);
        String[] counts = {Integer.toString(tests - 1), Integer.toString(tests)};
        messages.add(
            new String[] {
              "stored",
              boundary,
              "sequence:" + name,
              counts[0],
              "as it was",
              counts[1],
              "further on",
              ""
            });
      }
    }
    Stream.of(reasons, used, drawnFrom, changed.keySet()).forEach(Set::clear);
    return messages;
  }
}
