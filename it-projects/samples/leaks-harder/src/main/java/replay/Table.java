package replay;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** Stands for a database. */
public final class Table {
  private static final Set<String> ROWS = new HashSet<>();

  public static void run(String script) {
    ROWS.clear();
    ROWS.addAll(Arrays.asList(script.split(";")));
  }

  public static boolean has(String row) {
    return ROWS.contains(row);
  }
}
