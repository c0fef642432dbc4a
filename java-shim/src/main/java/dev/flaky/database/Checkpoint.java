package dev.flaky.database;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A moment to which tables can be put back, and the sequences of an H2 database in the JVM. */
public final class Checkpoint {
  /** Each gives a name, the next value, and the start of the statement that sets it. */
  private static final String[] SEQUENCES = {
    "select sequence_name, base_value, 'alter sequence \"' || sequence_schema || '\".\"' || sequence_name || '\"' from information_schema.sequences",
    "select table_name, identity_base, 'alter table \"' || table_schema || '\".\"' || table_name || '\" alter column \"' || column_name || '\"' from information_schema.columns where is_identity = 'YES'"
  };

  private final IdentityHashMap<Database, Integer> sizes = new IdentityHashMap<>();
  private final IdentityHashMap<Database, Map<String, List<String>>> sequences =
      new IdentityHashMap<>();

  public Checkpoint() {
    Databases.unheard(
        () -> {
          Databases.FINDINGS.isRecording = true;
          for (Database database : Databases.BY_URL.values()) {
            sizes.put(database, database.journal.size());
            sequences.put(database, sequencesOf(database));
          }
        });
  }

  /** For each table and sequence that differs: its name as state, and two texts for its values. */
  public List<String> changes() {
    List<String> found = new ArrayList<>();
    each(
        database -> {
          for (Change change : changesIn(database)) {
            found.addAll(
                Arrays.asList("table:" + Sql.name(change.table), "as it was", change.describe()));
          }
          Map<String, List<String>> now = sequencesOf(database);
          moved(database, now)
              .forEach(
                  (name, then) ->
                      found.addAll(
                          Arrays.asList(
                              name, "next " + then.get(0), "next " + now.get(name).get(0))));
        });
    return found;
  }

  public void putBack(Predicate<String> isWanted) {
    each(
        database -> {
          database.putBack(
              sizes.getOrDefault(database, 0), table -> isWanted.test("table:" + table));
          moved(database, sequencesOf(database))
              .forEach(
                  (name, then) -> {
                    if (isWanted.test(name)) {
                      restart(database, then);
                    }
                  });
        });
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

  private List<Change> changesIn(Database database) {
    return database.journal.since(sizes.getOrDefault(database, 0));
  }

  private Map<String, List<String>> moved(Database database, Map<String, List<String>> now) {
    Map<String, List<String>> moved =
        new TreeMap<>(sequences.getOrDefault(database, Collections.emptyMap()));
    moved
        .entrySet()
        .removeIf(then -> now.getOrDefault(then.getKey(), then.getValue()).equals(then.getValue()));
    return moved;
  }

  private static void each(Consumer<Database> work) {
    Databases.unheard(() -> Databases.BY_URL.values().stream().distinct().forEach(work));
  }

  /** On a server others draw from them too, so they are never put back there. */
  private static Map<String, List<String>> sequencesOf(Database database) {
    Map<String, List<String>> found = new HashMap<>();
    for (String query : database.isRemote ? new String[0] : SEQUENCES) {
      try {
        database.withAConnection(
            connection -> {
              try (Statement statement = connection.createStatement();
                  ResultSet result = statement.executeQuery(query)) {
                while (result.next()) {
                  found.put(
                      "sequence:" + Sql.name(result.getString(1)),
                      Arrays.asList(result.getString(2), result.getString(3)));
                }
              }
              return found;
            });
      } catch (SQLException anotherDatabase) {
        return found;
      }
    }
    return found;
  }

  private static void restart(Database database, List<String> sequence) {
    try {
      database.withAConnection(
          connection -> {
            try (Statement statement = connection.createStatement()) {
              return statement.execute(sequence.get(1) + " restart with " + sequence.get(0));
            }
          });
    } catch (SQLException dropped) {
      // The run then shows that it was not put back.
      return;
    }
  }
}
