package dev.flaky.database;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What a database says about its tables. */
final class Schema {
  private Schema() {}

  /** Empty if it has none. */
  static List<String> primaryKey(Connection connection, String table) throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    String[] name = stored(about, table);
    Set<String> key = new LinkedHashSet<>();
    try (ResultSet columns = about.getPrimaryKeys(null, name[0], name[1])) {
      while (columns.next()) {
        key.add(columns.getString("COLUMN_NAME"));
      }
    }
    return new ArrayList<>(key);
  }

  /** The columns that the database works out from the others. */
  static Set<String> computedColumns(Connection connection, String table) {
    Set<String> computed = new HashSet<>();
    try {
      DatabaseMetaData about = connection.getMetaData();
      String[] name = stored(about, table);
      try (ResultSet columns = about.getColumns(null, name[0], name[1], "%")) {
        while (columns.next()) {
          if ("YES".equals(columns.getString("IS_GENERATEDCOLUMN"))
              && !"YES".equals(columns.getString("IS_AUTOINCREMENT"))) {
            computed.add(columns.getString("COLUMN_NAME"));
          }
        }
      }
    } catch (SQLException olderDriver) {
      return computed;
    }
    return computed;
  }

  /**
   * The tables whose rows may change with those of {@code table}, itself too if it refers to
   * itself.
   */
  static Set<String> followers(Connection connection, String table, boolean byAnyKey)
      throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    Set<String> found = new LinkedHashSet<>();
    List<String> open = new ArrayList<>(Collections.singleton(table));
    while (!open.isEmpty()) {
      String[] name = stored(about, open.remove(0));
      try (ResultSet keys = about.getExportedKeys(null, name[0], name[1])) {
        while (keys.next()) {
          boolean follows =
              byAnyKey
                  || follows(keys.getInt("UPDATE_RULE"))
                  || follows(keys.getInt("DELETE_RULE"));
          String child =
              spelling(about, keys.getString("FKTABLE_SCHEM"), keys.getString("FKTABLE_NAME"));
          if (follows && found.add(child)) {
            open.add(child);
          }
        }
      }
    }
    return found;
  }

  /**
   * A foreign key: each of its columns as a statement spells it, with the one that it refers to.
   */
  static final class Reference {
    final String table;
    final Map<String, String> columns = new LinkedHashMap<>();

    Reference(String table) {
      this.table = table;
    }
  }

  /** The foreign keys whose rows are deleted or changed when one of {@code table} is deleted. */
  static List<Reference> followingADeletion(Connection connection, String table)
      throws SQLException {
    DatabaseMetaData about = connection.getMetaData();
    String[] name = stored(about, table);
    Map<String, Reference> found = new LinkedHashMap<>();
    try (ResultSet keys = about.getExportedKeys(null, name[0], name[1])) {
      while (keys.next()) {
        String child =
            spelling(about, keys.getString("FKTABLE_SCHEM"), keys.getString("FKTABLE_NAME"));
        if (follows(keys.getInt("DELETE_RULE"))) {
          found
              .computeIfAbsent(child + keys.getString("FK_NAME"), key -> new Reference(child))
              .columns
              .put(quoted(about, keys.getString("FKCOLUMN_NAME")), keys.getString("PKCOLUMN_NAME"));
        }
      }
    }
    return new ArrayList<>(found.values());
  }

  /**
   * One spelling for all that mean the same table. {@code schema} is for one that names none, and
   * may be null.
   */
  static String canonical(DatabaseMetaData about, String schema, String table) throws SQLException {
    String[] name = stored(about, table);
    return spelling(about, name[0] == null ? schema : name[0], name[1]);
  }

  static String quoted(DatabaseMetaData about, String name) throws SQLException {
    String quote = about.getIdentifierQuoteString().trim();
    return quote + name + quote;
  }

  private static boolean follows(int rule) {
    return rule != DatabaseMetaData.importedKeyNoAction
        && rule != DatabaseMetaData.importedKeyRestrict;
  }

  private static String spelling(DatabaseMetaData about, String schema, String table)
      throws SQLException {
    return (schema == null ? "" : quoted(about, schema) + ".") + quoted(about, table);
  }

  /** Its schema or null, and its name. */
  private static String[] stored(DatabaseMetaData about, String table) throws SQLException {
    String[] parts = table.split("\\.", -1);
    for (int at = 0; at < parts.length; at++) {
      String plain = Sql.unquoted(parts[at]);
      if (plain.equals(parts[at]) && about.storesUpperCaseIdentifiers()) {
        plain = plain.toUpperCase(Locale.ROOT);
      } else if (plain.equals(parts[at]) && about.storesLowerCaseIdentifiers()) {
        plain = plain.toLowerCase(Locale.ROOT);
      }
      parts[at] = plain;
    }
    return new String[] {
      parts.length > 1 ? parts[parts.length - 2] : null, parts[parts.length - 1]
    };
  }
}
