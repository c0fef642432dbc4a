package dev.flaky.database;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The rows that one table has lost and gained. A row that was changed is among both. */
final class Change implements Serializable {
  private static final long serialVersionUID = 1;

  /** As a statement can spell it. */
  final String table;

  final ArrayList<String> columns;
  final ArrayList<List<String>> removed;
  final ArrayList<List<String>> added;

  Change(String table, List<String> columns, List<List<String>> before, List<List<String>> after) {
    this.table = table;
    this.columns = new ArrayList<>(columns);
    removed = new ArrayList<>(Rows.without(before, after));
    added = new ArrayList<>(Rows.without(after, before));
  }

  static Change between(String table, Rows before, Rows after) {
    return new Change(
        table, after.columns.isEmpty() ? before.columns : after.columns, before.rows, after.rows);
  }

  boolean isEmpty() {
    return removed.isEmpty() && added.isEmpty();
  }

  /**
   * One for each table that differs after all of them, in the order in which they were first
   * written.
   */
  static List<Change> net(List<Change> changes) {
    Map<List<Object>, Change> sums = new LinkedHashMap<>();
    for (Change change : changes) {
      Change sum =
          sums.computeIfAbsent(
              Arrays.asList(change.table, change.columns),
              key ->
                  new Change(
                      change.table,
                      change.columns,
                      Collections.emptyList(),
                      Collections.emptyList()));
      sum.removed.addAll(change.removed);
      sum.added.addAll(change.added);
    }
    return sums.values().stream()
        .map(sum -> new Change(sum.table, sum.columns, sum.removed, sum.added))
        .filter(sum -> !sum.isEmpty())
        .collect(Collectors.toList());
  }

  /** Such as {@code gained 2 rows} or {@code another price in 1 row}. */
  String describe() {
    if (removed.isEmpty() || added.isEmpty()) {
      return removed.isEmpty()
          ? "gained " + Rows.count(added.size())
          : "lost " + Rows.count(removed.size());
    }
    if (removed.size() != added.size() || removed.get(0).size() != added.get(0).size()) {
      return "lost " + Rows.count(removed.size()) + ", gained " + added.size();
    }
    StringJoiner differing = new StringJoiner(", ");
    for (int column = 0; column < columns.size(); column++) {
      if (!Objects.equals(removed.get(0).get(column), added.get(0).get(column))) {
        differing.add(columns.get(column).toLowerCase(Locale.ROOT));
      }
    }
    return "another " + differing + " in " + Rows.count(added.size());
  }
}
