package dev.flaky.database;

import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What the methods of JDBC drivers call. Any class of a driver may have such a method, so each hook
 * checks what it got.
 */
public final class Jdbc {
  private static final int MOST_PARSED = 4096;
  private static final Map<String, Sql> PARSED = new ConcurrentHashMap<>();
  private static final Map<Object, Known> STATEMENTS =
      Collections.synchronizedMap(new WeakHashMap<>());
  private static final Map<Connection, Optional<Database>> CONNECTIONS = new WeakHashMap<>();
  private static final ThreadLocal<Boolean> BUSY = new ThreadLocal<>();

  /** A method may give its arguments other values, so they are kept from its start. */
  private static final ThreadLocal<String> PREPARING = new ThreadLocal<>();

  private static final ThreadLocal<Callable<Connection>> OPENER = new ThreadLocal<>();

  static volatile boolean isStopped;

  private Jdbc() {}

  public static void connecting(Object driver, String url, Properties given) {
    if (driver instanceof Driver && BUSY.get() == null) {
      Properties properties = given == null ? new Properties() : (Properties) given.clone();
      // To open such a one again would only make a new one.
      boolean endsWithItsConnections =
          String.valueOf(url).matches("(?i)jdbc:h2:mem:(?!.*DB_CLOSE_DELAY).*");
      OPENER.set(endsWithItsConnections ? null : () -> ((Driver) driver).connect(url, properties));
    }
  }

  public static void connected(Object connection) {
    if (connection instanceof Connection && BUSY.get() == null) {
      follow(
          () ->
              CONNECTIONS.put(
                  (Connection) connection,
                  Optional.ofNullable(Databases.of((Connection) connection, OPENER.get()))));
      OPENER.remove();
    }
  }

  public static void preparing(String sql) {
    if (BUSY.get() == null) {
      PREPARING.set(sql);
    }
  }

  public static void prepared(Object statement) {
    if (statement instanceof Statement && PREPARING.get() != null && BUSY.get() == null) {
      known(statement).prepared = parse(PREPARING.get());
    }
  }

  public static void batched(Object statement, String sql) {
    if (statement instanceof Statement && sql != null && BUSY.get() == null) {
      known(statement).batch.add(parse(sql));
    }
  }

  /** {@code text} is null for a statement that was prepared, and for a batch. */
  public static void executing(Object statement, String text, boolean isABatch)
      throws SQLException {
    if (!(statement instanceof Statement) || BUSY.get() != null) {
      return;
    }
    if (isStopped) {
      throw new SQLException("flaky has stopped this run");
    }
    Known known = known(statement);
    known.running = isABatch ? new ArrayList<>(known.batch) : new ArrayList<>();
    known.batch.clear();
    Optional.ofNullable(text == null ? known.prepared : parse(text)).ifPresent(known.running::add);
    follow(
        () -> {
          Connection connection = ((Statement) statement).getConnection();
          Database database = databaseOf(connection);
          for (Sql sql : database == null ? Collections.<Sql>emptyList() : known.running) {
            Databases.FINDINGS.ran(sql);
            database.beforeStatement(connection, sql);
          }
        });
  }

  /** {@code result} is what the method returns. */
  public static void executed(Object result, Object statement) {
    if (!(statement instanceof Statement) || BUSY.get() != null) {
      return;
    }
    follow(
        () -> {
          Connection connection = ((Statement) statement).getConnection();
          Database database = databaseOf(connection);
          List<Sql> running = known(statement).running;
          for (int at = 0; database != null && at < running.size(); at++) {
            Sql sql = running.get(at);
            boolean hasACount = Boolean.FALSE.equals(result) && !sql.writes.isEmpty();
            long[] counts = counts(hasACount ? ((Statement) statement).getUpdateCount() : result);
            boolean hasOneEach = counts.length == running.size();
            database.afterStatement(connection, sql, hasOneEach ? new long[] {counts[at]} : counts);
          }
        });
    fetched(result, statement);
  }

  private static long[] counts(Object result) {
    if (result instanceof int[]) {
      return Arrays.stream((int[]) result).asLongStream().toArray();
    }
    return result instanceof long[]
        ? (long[]) result
        : new long[] {result instanceof Number ? ((Number) result).longValue() : -1};
  }

  public static void fetched(Object result, Object statement) {
    if (result instanceof ResultSet && statement instanceof Statement && BUSY.get() == null) {
      List<Sql> running = known(statement).running;
      if (running.size() == 1 && running.get(0).isUnordered()) {
        RowOrder.arrange((ResultSet) result, statement);
      }
    }
  }

  /** To switch auto-commit on commits. */
  public static void switched(Object connection) throws SQLException {
    if (connection instanceof Connection
        && BUSY.get() == null
        && ((Connection) connection).getAutoCommit()) {
      committed(connection);
    }
  }

  public static void committed(Object connection) {
    transactionEnded(connection, false);
  }

  public static void rolledBack(Object connection) {
    transactionEnded(connection, true);
  }

  private static void transactionEnded(Object connection, boolean wasRolledBack) {
    if (connection instanceof Connection) {
      follow(
          () ->
              Optional.ofNullable(databaseOf((Connection) connection))
                  .ifPresent(it -> it.transactionEnded((Connection) connection, wasRolledBack)));
    }
  }

  /** False if this thread is in a hook already. */
  static boolean enter() {
    if (BUSY.get() != null) {
      return false;
    }
    BUSY.set(true);
    return true;
  }

  static void leave() {
    BUSY.remove();
  }

  static Sql parse(String text) {
    if (PARSED.size() > MOST_PARSED) {
      PARSED.clear();
    }
    return PARSED.computeIfAbsent(text, Sql::new);
  }

  private static Known known(Object statement) {
    return STATEMENTS.computeIfAbsent(statement, key -> new Known());
  }

  private static Database databaseOf(Connection connection) throws SQLException {
    if (!CONNECTIONS.containsKey(connection)) {
      CONNECTIONS.put(connection, Optional.ofNullable(Databases.of(connection, null)));
    }
    return CONNECTIONS.get(connection).orElse(null);
  }

  private interface Step {
    void take() throws SQLException;
  }

  /**
   * What goes wrong here is no fault of the test, whose own call will meet a closed connection by
   * itself.
   */
  private static void follow(Step step) {
    Databases.unheard(
        () -> {
          try {
            step.take();
          } catch (SQLException closed) {
            return;
          }
        });
  }

  private static final class Known {
    final List<Sql> batch = new ArrayList<>();
    Sql prepared;
    List<Sql> running = Collections.emptyList();
  }
}
