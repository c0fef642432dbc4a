package orders;

import java.io.File;
import java.lang.reflect.Method;
import java.util.List;

/** One class that asks twice gets the same order twice, so the second answer comes from here. */
final class Elsewhere {
  static Method[] methods() {
    return List.class.getMethods();
  }

  static String[] names(File folder) {
    return folder.list();
  }
}
