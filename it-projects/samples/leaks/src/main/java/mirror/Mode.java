package mirror;

public final class Mode {
  public static final String KEY = "app.mode";

  private static String mode = System.getProperty(KEY, "live");

  public static String get() {
    return mode;
  }

  public static void set(String value) {
    System.setProperty(KEY, value);
    mode = value;
  }
}
