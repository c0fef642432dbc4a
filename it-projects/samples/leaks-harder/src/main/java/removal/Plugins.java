package removal;

import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

public final class Plugins {
  private static final Set<String> NAMES = new TreeSet<>(Collections.singleton("core"));

  public static void add(String name) {
    NAMES.add(name);
  }

  public static void remove(String name) {
    NAMES.remove(name);
  }

  public static String list() {
    return String.join(",", NAMES);
  }
}
