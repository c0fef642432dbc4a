package outside;

import java.io.File;
import java.util.ArrayList;
import java.util.List;

public final class Drafts {
  private static final List<String> OPEN = new ArrayList<>();

  public static void open(String title) {
    OPEN.add(title);
  }

  public static int count() {
    return OPEN.size();
  }

  public static void reset() {
    OPEN.clear();
    new File("drafts.txt").delete();
  }
}
