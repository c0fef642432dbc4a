package dev.flaky.perturb;

import java.lang.reflect.Executable;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** One of the orders that the specification allows: {@code kept}, {@code reversed} or a seed. */
final class Arrangement {
  private final String name;

  Arrangement(String name) {
    this.name = name;
  }

  /** The same items and the same key give the same order. */
  void apply(List<?> items, long key) {
    if (name.equals("reversed")) {
      Collections.reverse(items);
    } else if (!name.equals("kept")) {
      sortByName(items);
      Collections.shuffle(items, new Random(Perturbation.mix(name.hashCode(), key)));
    }
  }

  /** Where the JDK's own order hangs on addresses or the file system, a seed would not repeat. */
  @SuppressWarnings("IdentityHashMapUsage")
  private static void sortByName(List<?> items) {
    Map<Object, String> names = new IdentityHashMap<>();
    for (Object item : items) {
      Object key = item instanceof Walk.Item ? ((Walk.Item) item).key : item;
      if (key instanceof Enum) {
        names.put(item, ((Enum<?>) key).name());
      } else if (key instanceof Executable
          || key instanceof Class
          || key instanceof Path
          || key instanceof String) {
        names.put(item, key.toString());
      } else {
        return;
      }
    }
    items.sort(Comparator.comparing(names::get));
  }
}
