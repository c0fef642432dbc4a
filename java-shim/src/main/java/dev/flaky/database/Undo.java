package dev.flaky.database;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Takes changes back row by row. A row that is no longer as a test left it stays as it is. */
final class Undo {
  private static final int SECONDS_FOR_A_STATEMENT = 10;

  private final Connection connection;
  private final int seconds;
  private final boolean isRemote;
  private final boolean isPostgres;
  private final Consumer<Change> done;
  private final List<Step> restores = new ArrayList<>();
  private final List<Step> deletes = new ArrayList<>();

  /** The tables that are not as they were. */
  private final Set<String> left = new TreeSet<>();

  private Undo(Connection connection, boolean isRemote, Consumer<Change> done) throws SQLException {
    this.connection = connection;
    this.isRemote = isRemote;
    this.done = done;
    seconds = isRemote ? SECONDS_FOR_A_STATEMENT : 0;
    isPostgres = connection.getMetaData().getURL().startsWith("jdbc:postgresql:");
  }

  /**
   * Returns the names of the tables in which something had to stay. {@code done} hears of each row.
   */
  static Set<String> all(
      Connection connection, List<Change> changes, boolean isRemote, Consumer<Change> done)
      throws SQLException {
    Undo undo = new Undo(connection, isRemote, done);
    for (Change change : changes) {
      undo.plan(change);
    }
    // A row that was there must let go of a new one before that is deleted, which may cascade.
    undo.asFarAsTheyGo(undo.restores);
    Collections.reverse(undo.deletes);
    undo.asFarAsTheyGo(undo.deletes);
    undo.asFarAsTheyGo(undo.restores);
    Stream.concat(undo.restores.stream(), undo.deletes.stream())
        .forEach(step -> undo.left.add(Sql.name(step.table.name)));
    if (!connection.getAutoCommit()) {
      connection.commit();
    }
    return undo.left;
  }

  private void plan(Change change) throws SQLException {
    Rows now;
    try {
      now = Rows.read(connection, change.table, seconds);
    } catch (SQLException refused) {
      if (isRemote && !Rows.isAbsent(refused)) {
        throw refused;
      }
      now = Rows.ABSENT;
    }
    if (!now.columns.equals(change.columns)) {
      if (!change.removed.isEmpty() || now == Rows.TOO_MANY) {
        left.add(Sql.name(change.table));
      }
      return;
    }
    Table table = new Table(change.table, now);
    Map<List<String>, List<List<String>>> present =
        now.rows.stream().collect(Collectors.groupingBy(table::key));
    Map<List<String>, List<List<String>>> added =
        change.added.stream().collect(Collectors.groupingBy(table::key));
    for (List<String> row : change.removed) {
      List<List<String>> instead = added.remove(table.key(row));
      if (instead != null && instead.equals(present.get(table.key(row)))) {
        restores.add(new Step(table, instead.get(0), row));
      } else if (instead == null && (!table.hasAKey || !present.containsKey(table.key(row)))) {
        restores.add(new Step(table, null, row));
      } else if (!Collections.singletonList(row).equals(present.get(table.key(row)))) {
        left.add(Sql.name(change.table));
      }
    }
    for (List<String> row : change.added) {
      List<List<String>> ours = added.remove(table.key(row));
      List<List<String>> there = present.get(table.key(row));
      if (ours != null && ours.equals(there)) {
        deletes.add(new Step(table, row, null));
      } else if (ours != null && there != null) {
        // Without a key, the statement would take an equal row that is not ours.
        left.add(Sql.name(change.table));
      }
    }
  }

  /** Foreign keys allow some steps only after others. */
  private void asFarAsTheyGo(List<Step> steps) {
    for (boolean progresses = true; progresses; ) {
      progresses = steps.removeIf(Step::succeeds);
    }
  }

  private final class Table {
    final String name;
    final Rows rows;
    final boolean hasAKey;
    final List<Integer> key = new ArrayList<>();
    final List<Integer> written = new ArrayList<>();
    private List<Schema.Reference> references;

    Table(String name, Rows rows) throws SQLException {
      this.name = name;
      this.rows = rows;
      List<String> primary = Schema.primaryKey(connection, name);
      Set<String> computed = Schema.computedColumns(connection, name);
      hasAKey = !primary.isEmpty() && rows.columns.containsAll(primary);
      for (int column = 0; column < rows.columns.size(); column++) {
        if (!hasAKey || primary.contains(rows.columns.get(column))) {
          key.add(column);
        }
        if (!computed.contains(rows.columns.get(column))) {
          written.add(column);
        }
      }
    }

    List<Schema.Reference> references() throws SQLException {
      references = references == null ? Schema.followingADeletion(connection, name) : references;
      return references;
    }

    List<String> key(List<String> row) {
      return key.stream().map(row::get).collect(Collectors.toList());
    }

    String column(int column) throws SQLException {
      return Schema.quoted(connection.getMetaData(), rows.columns.get(column));
    }
  }

  /** Turns one row into another. Either may be null. */
  private final class Step {
    final Table table;
    private final List<String> from;
    private final List<String> to;
    private final List<Integer> columns = new ArrayList<>();
    private final List<String> values = new ArrayList<>();

    Step(Table table, List<String> from, List<String> to) {
      this.table = table;
      this.from = from;
      this.to = to;
    }

    boolean succeeds() {
      try {
        columns.clear();
        values.clear();
        if (to == null && isRemote && isReferredTo()) {
          return false;
        } else if (to == null) {
          run("delete from " + table.name + where());
        } else if (from == null || run("update " + table.name + assignments() + where()) == 0) {
          insert();
        }
        done.accept(new Change(table.name, table.rows.columns, listed(from), listed(to)));
        return true;
      } catch (SQLException notYet) {
        return false;
      }
    }

    private List<List<String>> listed(List<String> row) {
      return row == null ? Collections.emptyList() : Collections.singletonList(row);
    }

    /** To delete it would then take or change rows that are not ours, or not yet. */
    private boolean isReferredTo() throws SQLException {
      for (Schema.Reference reference : table.references()) {
        StringJoiner query =
            new StringJoiner(" and ", "select 1 from " + reference.table + " where ", "");
        for (Map.Entry<String, String> pair : reference.columns.entrySet()) {
          query.add(
              pair.getKey() + " = " + parameter(table.rows.columns.indexOf(pair.getValue()), from));
        }
        try (PreparedStatement statement = prepare(query.toString());
            ResultSet rows = statement.executeQuery()) {
          columns.clear();
          values.clear();
          if (rows.next()) {
            return true;
          }
        }
      }
      return false;
    }

    private void insert() throws SQLException {
      columns.clear();
      values.clear();
      StringJoiner names = new StringJoiner(", ", "insert into " + table.name + " (", ")");
      StringJoiner marks = new StringJoiner(", ", " values (", ")");
      for (int column : table.written) {
        names.add(table.column(column));
        marks.add(parameter(column, to));
      }
      try {
        run(names + "" + marks);
      } catch (SQLException mayHaveAnIdentity) {
        run(names + " overriding system value" + marks);
      }
    }

    private String assignments() throws SQLException {
      StringJoiner all = new StringJoiner(", ", " set ", "");
      for (int column : table.written) {
        if (!Objects.equals(from.get(column), to.get(column))) {
          all.add(table.column(column) + " = " + parameter(column, to));
        }
      }
      return all.toString();
    }

    private String where() throws SQLException {
      StringJoiner all = new StringJoiner(" and ", " where ", "");
      for (int column : table.key) {
        all.add(
            table.column(column)
                + (from.get(column) == null ? " is null" : " = " + parameter(column, from)));
      }
      return all.toString();
    }

    private String parameter(int column, List<String> row) {
      columns.add(column);
      values.add(row.get(column));
      return "?";
    }

    private int run(String sql) throws SQLException {
      try (PreparedStatement statement = prepare(sql)) {
        return statement.executeUpdate();
      }
    }

    private PreparedStatement prepare(String sql) throws SQLException {
      PreparedStatement statement = connection.prepareStatement(sql);
      if (seconds > 0) {
        statement.setQueryTimeout(seconds);
      }
      for (int at = 0; at < values.size(); at++) {
        bind(statement, at + 1, columns.get(at), values.get(at));
      }
      return statement;
    }

    private void bind(PreparedStatement statement, int place, int column, String value)
        throws SQLException {
      int type = table.rows.types.get(column);
      if (value != null && table.rows.isBinary(column)) {
        statement.setBytes(place, Base64.getDecoder().decode(value));
      } else if (isPostgres) {
        // It converts only text that has no type.
        statement.setObject(place, value, Types.OTHER);
      } else if (value == null) {
        statement.setNull(place, type);
      } else if (type == Types.BIT) {
        statement.setBoolean(place, value.equals("1") || Boolean.parseBoolean(value));
      } else {
        statement.setString(place, value);
      }
    }
  }
}
