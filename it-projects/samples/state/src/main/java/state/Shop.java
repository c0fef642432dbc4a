package state;

import java.util.HashMap;
import java.util.Map;

public final class Shop {
  public static final ThreadLocal<String> USER = new ThreadLocal<>();
  private static final Map<String, String> LABELS = new HashMap<>();
  private static String currency = "EUR";
  private static String apiToken;
  private static int limit = 10;
  private static Shop shared;

  public static Shop shared() {
    if (shared == null) {
      shared = new Shop();
    }
    return shared;
  }

  public static String label(String name) {
    return LABELS.computeIfAbsent(name, key -> "<" + key + ">");
  }

  public static String currency() {
    return currency;
  }

  public static void useCurrency(String code) {
    currency = code;
  }

  public static void logIn(String token) {
    apiToken = token;
  }

  public static boolean isLoggedIn() {
    return apiToken != null;
  }

  public static void limitTo(int most) {
    limit = most;
  }
}
