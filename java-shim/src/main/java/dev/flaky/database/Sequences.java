package dev.flaky.database;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and sets the sequences and identity columns of H2 and HSQLDB. JDBC has no way to. */
final class Sequences {
  /** Each gives a name, the next value, and the start of the statement that sets it. */
  private static final String[] OF_H2 = {
    "select sequence_name, base_value, 'alter sequence \"' || sequence_schema || '\".\"' || sequence_name || '\"' from information_schema.sequences",
    "select table_name, identity_base, 'alter table \"' || table_schema || '\".\"' || table_name || '\" alter column \"' || column_name || '\"' from information_schema.columns where is_identity = 'YES'"
  };

  private static final Pattern IN_A_SCRIPT =
      Pattern.compile("(ALTER (?:TABLE|SEQUENCE) (?!SYSTEM_)(\\S+).*) RESTART WITH (-?\\d+)");

  private static final Pattern OF_A_COLUMN =
      Pattern.compile("alter table (.+) alter column (.+)", Pattern.CASE_INSENSITIVE);

  /** A wider gap behind the last row has been declared, and not left by a test. */
  private static final int WIDEST_GAP = 50;

  private Sequences() {}

  /** By their names as state. On a server others draw from them too, so there are none. */
  static Map<String, Position> of(Database database) {
    Map<String, Position> found = new HashMap<>();
    try {
      return database.isRemote ? found : database.withAConnection(it -> read(it, found));
    } catch (SQLException anotherDatabase) {
      return found;
    }
  }

  private static Map<String, Position> read(Connection connection, Map<String, Position> found)
      throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (String.valueOf(connection.getMetaData().getURL()).startsWith("jdbc:hsqldb:")) {
        statement.execute("script");
        for (ResultSet lines = statement.getResultSet(); lines != null && lines.next(); ) {
          Matcher line = IN_A_SCRIPT.matcher(lines.getString(1));
          if (line.matches()) {
            found.put(state(line.group(2)), new Position(line.group(3), line.group(1)));
          }
        }
        return found;
      }
      for (String query : OF_H2) {
        for (ResultSet rows = statement.executeQuery(query); rows.next(); ) {
          found.put(state(rows.getString(1)), new Position(rows.getString(2), rows.getString(3)));
        }
      }
      return found;
    }
  }

  private static long number(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  private static String state(String spelling) {
    return "sequence:" + Sql.name(spelling);
  }

  static final class Position {
    final String next;
    private final String alter;

    private Position(String next, String alter) {
      this.next = String.valueOf(next);
      this.alter = alter;
    }

    /** Has an identity column go on right behind its last row. */
    void closeGap(Database database) {
      Matcher column = OF_A_COLUMN.matcher(alter);
      try {
        if (column.matches()) {
          String firstFreeId =
              String.format(
                  "select coalesce((select max(%s) + 1 from %s), cast(identity_start as bigint)) from information_schema.columns where is_identity = 'YES' and lower(table_name) = '%s'",
                  column.group(2), column.group(1), Sql.name(column.group(1)));
          long free = database.withAConnection(connection -> number(connection, firstFreeId));
          long gap = Long.parseLong(next) - free;
          if (gap > 0 && gap <= WIDEST_GAP) {
            new Position(Long.toString(free), alter).restore(database);
          }
        }
      } catch (SQLException | NumberFormatException unknown) {
        // Its name then stays a guess.
        return;
      }
    }

    void restore(Database database) {
      try {
        database.execute(alter + " restart with " + next);
      } catch (SQLException dropped) {
        // The run then shows that it was not put back.
        return;
      }
    }
  }
}
