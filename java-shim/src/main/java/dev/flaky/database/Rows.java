package dev.flaky.database;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a table held at one moment. Values are kept as text, which every database can read back. */
final class Rows {
  static final int MOST = 20_000;
  static final Rows ABSENT = new Rows();
  static final Rows TOO_MANY = new Rows();

  final List<String> columns = new ArrayList<>();
  final List<Integer> types = new ArrayList<>();
  final List<List<String>> rows = new ArrayList<>();

  private Rows() {}

  /** Without a limit if {@code seconds} is 0. */
  static Rows read(Connection connection, String table, int seconds) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      if (seconds > 0) {
        statement.setQueryTimeout(seconds);
      }
      statement.setMaxRows(MOST + 1);
      try (ResultSet result = statement.executeQuery("select * from " + table)) {
        Rows read = new Rows();
        ResultSetMetaData about = result.getMetaData();
        for (int column = 1; column <= about.getColumnCount(); column++) {
          read.columns.add(about.getColumnName(column));
          read.types.add(about.getColumnType(column));
        }
        while (result.next()) {
          List<String> row = new ArrayList<>();
          for (int column = 0; column < read.columns.size(); column++) {
            byte[] bytes = read.isBinary(column) ? result.getBytes(column + 1) : null;
            row.add(
                bytes == null
                    ? result.getString(column + 1)
                    : Base64.getEncoder().encodeToString(bytes));
          }
          read.rows.add(row);
        }
        return read.rows.size() > MOST ? TOO_MANY : read;
      }
    }
  }

  /** Whether the error is for a name that does not exist. */
  static boolean isAbsent(SQLException error) {
    return String.valueOf(error.getSQLState()).matches("42[PS]0[12]|S000[12]|42000|3F000");
  }

  boolean isBinary(int column) {
    return Arrays.asList(Types.BINARY, Types.VARBINARY, Types.LONGVARBINARY, Types.BLOB)
        .contains(types.get(column));
  }

  /** The same for the same rows in any order. */
  long fingerprint() {
    long sum = columns.hashCode();
    for (List<String> row : rows) {
      long hash = row.hashCode() * 0x9e3779b97f4a7c15L;
      sum += hash ^ (hash >>> 29);
    }
    return sum;
  }

  /** No value is shown, as a database may hold people's data. */
  String describe() {
    return columns.isEmpty() ? "absent" : count(rows.size());
  }

  static String count(int rows) {
    return rows == 1 ? "1 row" : rows + " rows";
  }

  /** Each of {@code others} takes one equal row away. */
  static List<List<String>> without(List<List<String>> rows, List<List<String>> others) {
    Map<List<String>, Integer> left = new HashMap<>();
    others.forEach(row -> left.merge(row, 1, Integer::sum));
    List<List<String>> rest = new ArrayList<>();
    for (List<String> row : rows) {
      if (left.merge(row, -1, Integer::sum) < 0) {
        rest.add(row);
      }
    }
    return rest;
  }
}
