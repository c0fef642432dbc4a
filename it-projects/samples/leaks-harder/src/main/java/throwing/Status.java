package throwing;

public final class Status {
  public static String line() {
    try {
      return "limit " + Limits.most();
    } catch (LinkageError unreadable) {
      return "limit unknown";
    }
  }
}
