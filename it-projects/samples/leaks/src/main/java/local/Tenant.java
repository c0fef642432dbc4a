package local;

public final class Tenant {
  static final ThreadLocal<String> CURRENT = new ThreadLocal<>();

  public static void enter(String name) {
    CURRENT.set(name);
  }

  public static boolean isAnonymous() {
    return CURRENT.get() == null;
  }
}
