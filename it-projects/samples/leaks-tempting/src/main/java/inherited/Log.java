package inherited;

import java.util.ArrayList;
import java.util.List;

public final class Log {
  private static final List<String> LINES = new ArrayList<>();

  public static void add(String line) {
    LINES.add(line);
  }

  public static void clear() {
    LINES.clear();
  }

  public static void finish() {
    if (has("error")) {
      throw new IllegalStateException("An error was logged");
    }
  }

  public static boolean has(String line) {
    return LINES.contains(line);
  }
}
