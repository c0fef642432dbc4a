package dev.flaky.database;

import dev.flaky.database.Sequences.Position;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A moment to which tables can be put back, and the sequences of a database in the JVM. */
public final class Checkpoint {
  private final IdentityHashMap<Database, Integer> sizes = new IdentityHashMap<>();
  private final IdentityHashMap<Database, Map<String, String>> definitions =
      new IdentityHashMap<>();
  private final IdentityHashMap<Database, Map<String, Position>> sequences =
      new IdentityHashMap<>();

  public Checkpoint() {
    Databases.unheard(() -> Databases.FINDINGS.isRecording = true);
    each(
        database -> {
          sizes.put(database, database.journal.size());
          definitions.put(database, database.definitions.copy());
          sequences.put(database, Sequences.of(database));
        });
  }

  /** A rollback gives no ids back, so a test that expects the next one passes only once. */
  public static void reclaimIds() {
    each(
        database -> {
          // In a file, the ids of rows that its owner has deleted must stay spent.
          if (database.isInMemory) {
            Sequences.of(database).values().forEach(position -> position.closeGap(database));
          }
        });
  }

  /** For each table and sequence that differs: its name as state, and two texts for its values. */
  public List<String> changes() {
    List<String> found = new ArrayList<>();
    each(
        database -> {
          for (String table : redefined(database).keySet()) {
            String now = database.definitions.has(table) ? "made anew, differently" : "dropped";
            Collections.addAll(found, state(table), "as it was", now);
          }
          for (Change change : changesIn(database)) {
            Collections.addAll(found, state(change.table), "as it was", change.describe());
          }
          Map<String, Position> now = Sequences.of(database);
          moved(database, now)
              .forEach(
                  (name, then) ->
                      Collections.addAll(
                          found, name, "next " + then.next, "next " + now.get(name).next));
        });
    return found;
  }

  public void putBack(Predicate<String> isWanted) {
    each(
        database -> {
          Map<String, String> tables = redefined(database);
          tables.keySet().removeIf(table -> !isWanted.test(state(table)));
          tables.forEach(database::redefine);
          database.putBack(sizes.getOrDefault(database, 0), table -> isWanted.test(state(table)));
          moved(database, Sequences.of(database))
              .forEach(
                  (name, then) -> {
                    if (isWanted.test(name)) {
                      then.restore(database);
                    }
                  });
        });
  }

  private static String state(String table) {
    return "table:" + Sql.name(table);
  }

  /** Where a statement last changed that table, or null. */
  public static Throwable origin(String state) {
    return state.startsWith("table:")
        ? Databases.FINDINGS.origins.get(state.substring("table:".length()))
        : null;
  }

  /**
   * The messages about the tables that have only gained rows. Those come first that were written
   * last.
   */
  public List<String[]> inserted() {
    List<String[]> messages = new ArrayList<>();
    each(
        database -> {
          for (Change change : changesIn(database)) {
            try {
              if (change.removed.isEmpty()) {
                messages.add(
                    0,
                    database.withAConnection(connection -> describe(connection, database, change)));
              }
            } catch (SQLException gone) {
              return;
            }
          }
        });
    return messages;
  }

  private static String[] describe(Connection connection, Database database, Change change)
      throws SQLException {
    List<List<String>> earlier =
        Rows.without(Rows.read(connection, change.table, 0).rows, change.added);
    List<String> key = Schema.primaryKey(connection, change.table);
    int column = key.size() == 1 ? change.columns.indexOf(key.get(0)) : -1;
    boolean grows =
        column >= 0 && change.added.stream().allMatch(row -> row.get(column).matches("\\d{1,18}"));
    long lowest =
        grows
            ? change.added.stream()
                .mapToLong(row -> Long.parseLong(row.get(column)))
                .min()
                .orElse(0)
            : 0;
    grows =
        grows
            && lowest > 0
            && earlier.stream()
                .allMatch(
                    row ->
                        row.get(column).matches("-?\\d{1,18}")
                            && Long.parseLong(row.get(column)) < lowest);
    return new String[] {
      "inserted",
      Databases.FINDINGS.spellings.get(Sql.name(change.table)),
      grows ? key.get(0).toLowerCase(Locale.ROOT) : "",
      Boolean.toString(earlier.isEmpty()),
      Boolean.toString(database.outlivesTheJvm)
    };
  }

  /** The rows of a table that was defined anew cannot be compared. */
  private List<Change> changesIn(Database database) {
    List<Change> changes = database.journal.since(sizes.getOrDefault(database, 0));
    Map<String, String> redefined = redefined(database);
    changes.removeIf(change -> redefined.containsKey(change.table));
    return changes;
  }

  /** The tables that have been dropped or defined anew, with their definitions of that moment. */
  private Map<String, String> redefined(Database database) {
    return database.definitions.lostOf(definitions.getOrDefault(database, Collections.emptyMap()));
  }

  private Map<String, Position> moved(Database database, Map<String, Position> now) {
    Map<String, Position> moved =
        new TreeMap<>(sequences.getOrDefault(database, Collections.emptyMap()));
    moved
        .entrySet()
        .removeIf(
            then ->
                now.getOrDefault(then.getKey(), then.getValue()).next.equals(then.getValue().next));
    return moved;
  }

  private static void each(Consumer<Database> work) {
    Databases.unheard(() -> Databases.BY_URL.values().stream().distinct().forEach(work));
  }
}
