package factory;

import java.util.function.Supplier;

public final class Greetings {
  private static Supplier<String> source = () -> "Hello";

  public static Supplier<String> current() {
    return source;
  }

  public static void use(Supplier<String> replacement) {
    source = replacement;
  }
}
