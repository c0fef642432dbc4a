package bench;

import java.util.HashMap;
import java.util.Map;

/** The state that the planted causes leak. */
public final class Shop {
  private static final ThreadLocal<String> USER = ThreadLocal.withInitial(() -> "guest");
  private static final Map<String, Integer> STOCK = new HashMap<>();
  private static int rate = 2;

  private Shop() {}

  public static void setRate(int value) {
    rate = value;
  }

  public static void resetRate() {
    rate = 2;
  }

  public static int convert(int amount) {
    return amount * rate;
  }

  public static String currency() {
    return System.getProperty("bench.currency", "EUR");
  }

  public static String price(double amount) {
    return String.format("%.2f", amount);
  }

  public static void logIn(String user) {
    USER.set(user);
  }

  public static String user() {
    return USER.get();
  }

  public static void stock(String item, int amount) {
    STOCK.put(item, amount);
  }

  public static int inStock(String item) {
    return STOCK.getOrDefault(item, 0);
  }
}
