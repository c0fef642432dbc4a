package factory;

public final class Banner {
  private static final String TEXT = Greetings.current().get() + "!";

  public static String text() {
    return TEXT;
  }
}
