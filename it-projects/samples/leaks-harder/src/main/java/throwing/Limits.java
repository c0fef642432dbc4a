package throwing;

public final class Limits {
  private static final int MOST = Integer.parseInt(System.getProperty("limits.most", "5"));

  public static int most() {
    return MOST;
  }
}
