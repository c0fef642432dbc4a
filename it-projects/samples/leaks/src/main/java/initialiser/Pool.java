package initialiser;

public final class Pool {
  private static final int SIZE = Integer.parseInt(System.getProperty("pool.size", "4"));

  public static int size() {
    return SIZE;
  }

  public static boolean accepts(String key) {
    return System.getProperty(key, "").matches("[0-9]+");
  }
}
