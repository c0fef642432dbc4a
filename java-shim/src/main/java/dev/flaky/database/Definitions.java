package dev.flaky.database;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The statement that made each table of a database in memory. Only those may we drop. */
final class Definitions {
  private final Map<String, String> byTable = new HashMap<>();

  /** Made or dropped in a way that we cannot repeat. */
  private final Set<String> unknown = new HashSet<>();

  /** Returns whether the statement dropped a table that can be made again. */
  boolean note(String table, Sql sql) {
    if (sql.isOneDrop()) {
      return byTable.remove(table) != null && !unknown.contains(table);
    }
    if (sql.definition == null) {
      unknown.add(table);
    } else {
      byTable.putIfAbsent(table, sql.definition);
    }
    return false;
  }

  boolean has(String table) {
    return byTable.containsKey(table);
  }

  void forget(String table) {
    byTable.remove(table);
  }

  Map<String, String> copy() {
    return new HashMap<>(byTable);
  }

  /** Those of an earlier copy whose tables have been dropped or defined anew. */
  Map<String, String> lostOf(Map<String, String> earlier) {
    Map<String, String> lost = new TreeMap<>(earlier);
    lost.entrySet().removeAll(byTable.entrySet());
    lost.keySet().removeAll(unknown);
    return lost;
  }
}
