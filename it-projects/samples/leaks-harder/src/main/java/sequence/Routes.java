package sequence;

import java.util.ArrayList;
import java.util.List;

public final class Routes {
  private static final List<String> PATHS = new ArrayList<>();

  static {
    loadDefaults();
  }

  public static void clear() {
    PATHS.clear();
  }

  public static void loadDefaults() {
    PATHS.add("/");
  }

  public static void mount(String path) {
    PATHS.add(path);
  }

  public static int count() {
    return PATHS.size();
  }
}
