package dev.flaky.shim;

import java.util.regex.Pattern;

/** Keeps the user's secrets out of requests: commands end up in reports, which are shared. */
public final class Secrets {
  private static final Pattern NAME =
      Pattern.compile("(?i)passw|passphrase|pwd|secret|token|credential|(key|pass|login|auth)$");

  private static final Pattern VALUE = Pattern.compile("(?i)://[^/]*@|(password|token|secret)=");

  private Secrets() {}

  /** Returns whether a property's name or value looks as if it held a secret. */
  public static boolean mayBeIn(String name, String value) {
    return NAME.matcher(name).find() || VALUE.matcher(value).find();
  }
}
