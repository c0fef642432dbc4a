package dev.flaky.database;

import java.io.File;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.function.Predicate;

/**
 * Works out what tests change in one database, by reading each table before and after they write to
 * it.
 *
 * <p>Others may be writing to a server too. So there the two readings lie around one transaction,
 * are made on a connection of our own, and count only if the driver's numbers account for the
 * difference.
 */
final class Database {
  private static final int SECONDS_FOR_A_READING = 5;

  final boolean isRemote;
  final boolean isInMemory;
  final boolean outlivesTheJvm;
  final Journal journal;

  final Definitions definitions = new Definitions();

  /** Null unless it was reached through a {@code Driver}. */
  Callable<Connection> opener;

  /** By their canonical spelling, until the test or fixture ends. */
  private final Map<String, Watched> tables = new LinkedHashMap<>();

  private final Map<Connection, Optional<String>> schemas = new WeakHashMap<>();
  private final Set<Connection> begun = Collections.newSetFromMap(new WeakHashMap<>());
  private final Map<String, Set<String>> followers = new HashMap<>();
  private final Set<String> temporaryTables = new HashSet<>();
  private final Findings findings;
  private Connection own;
  private int periodStart;
  private boolean hasANewSchema;

  Database(boolean isRemote, boolean isInMemory, File journalFile, Findings findings) {
    this.isInMemory = isInMemory;
    this.isRemote = isRemote;
    this.findings = findings;
    outlivesTheJvm = journalFile != null;
    journal = new Journal(outlivesTheJvm ? new Journals(journalFile) : null);
  }

  void beforeStatement(Connection connection, Sql sql) throws SQLException {
    if (sql.verb.equals("set") || sql.verb.equals("use")) {
      schemas.remove(connection);
    }
    if (outlivesTheJvm && sql.isOpaque) {
      findings.cannotUndo("it runs a procedure or a script, or drops a schema");
    }
    hasANewSchema |= sql.changesTheSchema;
    temporaryTables.addAll(sql.temporaryTables);
    if (sql.changesTheSchema || Arrays.asList("create", "drop", "alter").contains(sql.verb)) {
      followers.clear();
      journal.doubtFrom(periodStart);
    }
    for (Map.Entry<String, Sql.Write> write : sql.writes.entrySet()) {
      Watched table = watch(connection, write.getKey());
      table.asWritten = write.getKey();
      table.origin = findings.isRecording ? new Throwable() : null;
      table.writers.get(connection).thread = Thread.currentThread();
      table.mayBeAbsent |= write.getValue() == Sql.Write.REPLACES;
      // Part of a script may be committed though it never returns.
      if (!sql.isCounted() || write.getValue() == Sql.Write.REPLACES) {
        table.writers.get(connection).allow(write.getValue(), sql.mostRows());
      }
      boolean mayCascade =
          write.getValue() == Sql.Write.REMOVES
              || sql.verb.equals("truncate")
              || (outlivesTheJvm && write.getValue() == Sql.Write.CHANGES);
      for (String child :
          mayCascade
              ? followersOf(connection, table.spelling, sql)
              : Collections.<String>emptySet()) {
        watch(connection, child).writers.get(connection).isAFollower = true;
      }
    }
  }

  /** There is a count for each time that it ran, which is negative where the driver gave none. */
  void afterStatement(Connection connection, Sql sql, long[] counts) throws SQLException {
    for (Map.Entry<String, Sql.Write> write : sql.writes.entrySet()) {
      Watched table = tables.get(canonical(connection, write.getKey()));
      if (isInMemory && table != null && sql.madeOrDropped.contains(write.getKey())) {
        table.wasDropped |= definitions.note(table.spelling, sql);
      }
      Allowance allowance = table == null ? null : table.writers.get(connection);
      if (allowance != null) {
        allowance.thread = null;
        for (long count : counts) {
          allowance.allow(write.getValue(), count < 0 || !sql.isCounted() ? sql.mostRows() : count);
        }
        table.wasWritten |= sql.isCounted() && Arrays.stream(counts).anyMatch(count -> count != 0);
      }
    }
    if (sql.verb.equals("begin") || sql.verb.equals("start")) {
      begun.add(connection);
    } else if (sql.endsTheTransaction
        || (isRemote && !begun.contains(connection) && connection.getAutoCommit())) {
      transactionEnded(connection, sql.verb.equals("rollback"));
    }
  }

  void transactionEnded(Connection connection, boolean wasRolledBack) {
    begun.remove(connection);
    for (Watched table : tables.values()) {
      if (isRemote && table.writers.containsKey(connection)) {
        if (wasRolledBack) {
          table.writers.put(connection, new Allowance());
        }
        settle(table);
        table.writers.remove(connection);
      }
    }
  }

  /** A test has ended, or the fixtures between two tests have. */
  void endPeriod(boolean wasATest) {
    for (Watched table : tables.values()) {
      if (!table.writers.isEmpty()) {
        settle(table);
      }
      hasANewSchema |= !table.first.columns.equals(table.last.columns);
    }
    for (Iterator<Watched> each = tables.values().iterator(); each.hasNext(); ) {
      Watched table = each.next();
      // A fixture that makes a table gives it its first rows.
      if (wasATest || table.first != Rows.ABSENT) {
        findings.changed(Sql.name(table.spelling), table.first, table.last);
      }
      table.first = table.last;
      table
          .writers
          .entrySet()
          .removeIf(
              it ->
                  !isRemote
                      || !(isInATransaction(it.getKey()) || it.getValue().isRunning(it.getKey())));
      if (table.writers.isEmpty()) {
        each.remove();
      }
    }
    // Rows that go with a new schema, such as the record of a migration, would be missed if they
    // alone were undone.
    journal.endDoubt(hasANewSchema && outlivesTheJvm);
    if (hasANewSchema && outlivesTheJvm && wasATest) {
      findings.cannotUndo("it changes the schema");
    }
    hasANewSchema = false;
    periodStart = journal.size();
  }

  /** Puts back those of the tables that have changed since the journal had this size. */
  void putBack(int size, Predicate<String> isWanted) {
    try {
      List<Change> changes = journal.since(size);
      changes.removeIf(change -> !isWanted.test(Sql.name(change.table)));
      undo(changes);
    } catch (SQLException ignored) {
      // The run then shows that they were not put back, and the JVM's end tries again.
    }
    periodStart = journal.size();
  }

  /** Makes an empty table as it was once defined, in the place of what has its name now. */
  void redefine(String table, String definition) {
    try {
      if (definitions.has(table)) {
        Rows rows = withAConnection(connection -> Rows.read(connection, table, 0));
        execute("drop table " + table);
        definitions.forget(table);
        journal.add(Change.between(table, rows, Rows.ABSENT));
      }
      execute(definition);
      definitions.note(table, Jdbc.parse(definition));
    } catch (SQLException ignored) {
      // The run then shows that it was not put back.
    }
  }

  void execute(String sql) throws SQLException {
    withAConnection(
        connection -> {
          try (Statement statement = connection.createStatement()) {
            return statement.execute(sql);
          }
        });
  }

  /** Returns the tables in which something had to stay. */
  private Set<String> undo(List<Change> changes) throws SQLException {
    return changes.isEmpty()
        ? Collections.emptySet()
        : withAConnection(connection -> Undo.all(connection, changes, isRemote, journal::add));
  }

  /** Tests may have left transactions open, whose locks would be in the way. */
  void undoAll() {
    for (Watched table : tables.values()) {
      for (Connection connection : table.writers.keySet()) {
        try {
          connection.abort(Runnable::run);
        } catch (SQLException | AbstractMethodError ignored) {
          // It is closed already, or its driver is too old to abort it.
        }
      }
    }
    endPeriod(false);
    // The other fork may still need these rows, and undoes them when it ends.
    if (!journal.files.isAlone()) {
      return;
    }
    try {
      Set<String> left = undo(journal.all());
      if (!left.isEmpty()) {
        findings.cannotUndo("rows of " + String.join(", ", left) + " could not be put back");
      }
      journal.clear();
    } catch (SQLException refused) {
      // A server that has stopped was the tests' own. For any other, the next JVM tries again.
      if (isDisconnected(refused)) {
        journal.clear();
      } else {
        findings.cannotUndo("the database refused: " + refused.getMessage());
      }
    }
    periodStart = journal.size();
  }

  private static boolean isDisconnected(SQLException error) {
    return String.valueOf(error.getSQLState()).matches("08.*|57P0.");
  }

  interface Work<T> {
    T with(Connection connection) throws SQLException;
  }

  /** In the JVM, a connection of our own could block, or keep a database alive that should end. */
  <T> T withAConnection(Work<T> work) throws SQLException {
    if (isRemote) {
      own = own == null || own.isClosed() ? open() : own;
      try {
        return work.with(own);
      } catch (SQLException refused) {
        if (!isDisconnected(refused)) {
          throw refused;
        }
        // Servers cut connections that are idle.
        own = open();
        return work.with(own);
      }
    }
    for (Connection connection : new ArrayList<>(schemas.keySet())) {
      if (!connection.isClosed()) {
        return work.with(connection);
      }
    }
    try (Connection opened = open()) {
      return work.with(opened);
    }
  }

  private Connection open() throws SQLException {
    if (opener == null) {
      throw new SQLException("it was not reached through a Driver");
    }
    try {
      return opener.call();
    } catch (Exception refused) {
      throw refused instanceof SQLException ? (SQLException) refused : new SQLException(refused);
    }
  }

  private String canonical(Connection connection, String table) throws SQLException {
    if (!schemas.containsKey(connection)) {
      try {
        schemas.put(connection, Optional.ofNullable(connection.getSchema()));
      } catch (SQLException | AbstractMethodError olderDriver) {
        schemas.put(connection, Optional.empty());
      }
    }
    return Schema.canonical(connection.getMetaData(), schemas.get(connection).orElse(null), table);
  }

  private Watched watch(Connection connection, String written) throws SQLException {
    Watched table = tables.computeIfAbsent(canonical(connection, written), Watched::new);
    if (table.writers.isEmpty()) {
      table.last = read(table.spelling, connection);
      table.first = table.first == null ? table.last : table.first;
    }
    table.writers.putIfAbsent(connection, new Allowance());
    table.lastWriter = connection;
    return table;
  }

  private Set<String> followersOf(Connection connection, String table, Sql sql)
      throws SQLException {
    boolean byAnyKey = sql.verb.equals("truncate");
    if (!followers.containsKey(table + byAnyKey)) {
      Work<Set<String>> ask = it -> Schema.followers(it, table, byAnyKey);
      followers.put(table + byAnyKey, isRemote ? withAConnection(ask) : ask.with(connection));
    }
    return followers.get(table + byAnyKey);
  }

  private Rows read(String table, Connection writer) {
    try {
      Work<Rows> read =
          connection -> Rows.read(connection, table, isRemote ? SECONDS_FOR_A_READING : 0);
      return isRemote || writer.isClosed() ? withAConnection(read) : read.with(writer);
    } catch (SQLException refused) {
      return !isRemote || Rows.isAbsent(refused) ? Rows.ABSENT : Rows.TOO_MANY;
    }
  }

  private void settle(Watched table) {
    Rows before = table.last;
    table.last = read(table.spelling, table.lastWriter);
    String name = Sql.name(table.spelling);
    if (before == Rows.TOO_MANY || table.last == Rows.TOO_MANY) {
      if (outlivesTheJvm) {
        findings.cannotUndo(
            "the table " + name + " cannot be read, or has over " + Rows.MOST + " rows");
      }
      return;
    }
    boolean isElsewhere = table.wasWritten && !table.mayBeAbsent && table.last == Rows.ABSENT;
    if (outlivesTheJvm && isElsewhere && !temporaryTables.contains(name)) {
      findings.cannotUndo("the table " + name + " is not in the connection's own schema");
    }
    // Rows with other columns are kept apart, so that the old ones can come back.
    if (table.wasDropped && findings.isRecording && !before.columns.equals(table.last.columns)) {
      journal.add(Change.between(table.spelling, before, Rows.ABSENT));
      findings.wrote(name, table.asWritten, table.origin);
      before = Rows.ABSENT;
    }
    table.wasDropped = false;
    Change change =
        outlivesTheJvm || findings.isRecording
            ? Change.between(table.spelling, before, table.last)
            : null;
    if (change == null || change.isEmpty()) {
      return;
    }
    if (outlivesTheJvm && !table.accountsFor(change)) {
      findings.cannotUndo("another program wrote to the table " + name + " at the same time");
      return;
    }
    journal.add(change);
    findings.wrote(name, table.asWritten, table.origin);
  }

  private boolean isInATransaction(Connection connection) {
    try {
      return !connection.isClosed() && (begun.contains(connection) || !connection.getAutoCommit());
    } catch (SQLException broken) {
      return false;
    }
  }

  private static final class Watched {
    final String spelling;
    final IdentityHashMap<Connection, Allowance> writers = new IdentityHashMap<>();
    String asWritten;
    Throwable origin;
    Connection lastWriter;
    boolean wasWritten;
    boolean wasDropped;

    /** A statement has made or dropped it. */
    boolean mayBeAbsent;

    Rows first;
    Rows last;

    Watched(String spelling) {
      this.spelling = spelling;
      asWritten = spelling;
    }

    boolean accountsFor(Change change) {
      long added = 0;
      long removed = 0;
      for (Map.Entry<Connection, Allowance> writer : writers.entrySet()) {
        Allowance allowance = writer.getValue();
        // Another thread's statement may have been committed, and not yet have returned its count.
        if (allowance.isRunning(writer.getKey())) {
          return true;
        }
        added += allowance.added + (allowance.isAFollower ? change.removed.size() : 0);
        removed += allowance.removed + (allowance.isAFollower ? change.removed.size() : 0);
      }
      return change.added.size() <= added && change.removed.size() <= removed;
    }
  }

  /** How many rows the open transaction of one connection has said that it wrote. */
  private static final class Allowance {
    long added;
    long removed;
    boolean isAFollower;

    /** Of a statement that has not returned. */
    Thread thread;

    /** In another thread. A statement that threw has not returned either. */
    boolean isRunning(Connection connection) {
      String driver = connection.getClass().getName().replaceFirst("^(\\w+\\.\\w+\\.).*", "$1");
      return thread != null
          && thread != Thread.currentThread()
          && Arrays.stream(thread.getStackTrace())
              .anyMatch(it -> it.getClassName().startsWith(driver));
    }

    void allow(Sql.Write write, long count) {
      added += write == Sql.Write.REMOVES ? 0 : count;
      removed += write == Sql.Write.ADDS ? 0 : count;
    }
  }
}
