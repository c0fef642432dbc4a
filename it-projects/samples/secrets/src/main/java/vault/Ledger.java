package vault;

public class Ledger {
  public static String lastSeen = "nobody";
  public static String filterToken = "all";
  public static String sessionToken;
}
