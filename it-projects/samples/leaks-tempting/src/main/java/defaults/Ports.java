package defaults;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

public final class Ports {
  private static final Set<Integer> BLOCKED = new HashSet<>(Arrays.asList(22, 23));

  public static void block(int port) {
    BLOCKED.add(port);
  }

  public static void clear() {
    BLOCKED.clear();
  }

  public static boolean isOpen(int port) {
    return !BLOCKED.contains(port);
  }
}
