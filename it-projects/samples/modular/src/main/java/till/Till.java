package till;

public final class Till {
  private static boolean locked;

  private Till() {}

  public static boolean isLocked() {
    return locked;
  }

  public static void setLocked(boolean value) {
    locked = value;
  }
}
