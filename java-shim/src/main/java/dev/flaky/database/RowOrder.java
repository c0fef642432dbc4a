package dev.flaky.database;

import dev.flaky.perturb.Unordered;
import dev.flaky.perturb.agent.StateAgent;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * Gives the rows of a query without {@code ORDER BY} in another order. The result is made
 * scrollable and its cursor is moved, so the driver still does all the reading.
 */
public final class RowOrder {
  /** What a hook says where the driver is to go on by itself. */
  private static final int UNANSWERED = -1;

  private static final int MOST_ROWS = 10_000;

  /** Those that were asked for as forward-only, so that their users can only call {@code next}. */
  private static final Set<Object> SCROLLED =
      Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

  private static final Map<Object, Cursor> CURSORS =
      Collections.synchronizedMap(new WeakHashMap<>());
  private static final ThreadLocal<Boolean> IS_ASKING = new ThreadLocal<>();

  private RowOrder() {}

  /**
   * In place of a forward-only statement, or else null. {@code sql} is null for one that is not
   * prepared.
   */
  public static Object scrollable(Object target, String sql, int type, int concurrency) {
    boolean isUsual =
        type == ResultSet.TYPE_FORWARD_ONLY && concurrency == ResultSet.CONCUR_READ_ONLY;
    if (!isUsual
        || !(target instanceof Connection)
        || !Unordered.isOn()
        || IS_ASKING.get() != null
        || (sql != null && !Jdbc.parse(sql).isUnordered())) {
      return null;
    }
    IS_ASKING.set(true);
    try {
      Connection connection = (Connection) target;
      int scrolls = ResultSet.TYPE_SCROLL_INSENSITIVE;
      Statement statement =
          sql == null
              ? connection.createStatement(scrolls, concurrency)
              : connection.prepareStatement(sql, scrolls, concurrency);
      SCROLLED.add(statement);
      return statement;
    } catch (SQLException cannotScroll) {
      return null;
    } finally {
      IS_ASKING.remove();
    }
  }

  /** For {@code next}, {@code isFirst}, {@code isLast} and {@code getRow}. */
  public static int answer(Object result, String method) throws SQLException {
    Cursor cursor = CURSORS.get(result);
    if (cursor == null || !Jdbc.enter()) {
      return UNANSWERED;
    }
    try {
      switch (method) {
        case "next":
          if (++cursor.row <= cursor.order.length) {
            return ((ResultSet) result).absolute(cursor.order[cursor.row - 1]) ? 1 : 0;
          }
          ((ResultSet) result).afterLast();
          return 0;
        case "getRow":
          return cursor.row > cursor.order.length ? 0 : cursor.row;
        default:
          return cursor.row == (method.equals("isFirst") ? 1 : cursor.order.length) ? 1 : 0;
      }
    } finally {
      Jdbc.leave();
    }
  }

  static void arrange(ResultSet result, Object statement) {
    if (!SCROLLED.contains(statement) || CURSORS.containsKey(result) || !Jdbc.enter()) {
      return;
    }
    try {
      // A query that the project has no part in is the driver's or a framework's own.
      String site = StateAgent.ownFrames(new Throwable()).split(";", 2)[0];
      if (site.isEmpty() || !result.isBeforeFirst() || !result.last()) {
        return;
      }
      Integer[] order = new Integer[result.getRow() > MOST_ROWS ? 0 : result.getRow()];
      result.beforeFirst();
      Arrays.setAll(order, row -> row + 1);
      if (order.length > 1) {
        Unordered.rows(order, site);
        CURSORS.put(result, new Cursor(order));
      }
    } catch (SQLException cannotScroll) {
      return;
    } finally {
      Jdbc.leave();
    }
  }

  private static final class Cursor {
    final Integer[] order;

    /** From 1, as the test counts. */
    int row;

    Cursor(Integer[] order) {
      this.order = order;
    }
  }
}
