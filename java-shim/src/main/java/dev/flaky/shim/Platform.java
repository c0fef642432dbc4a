package dev.flaky.shim;

import java.util.Locale;

/** Names a platform as the folders of native libraries do. {@code scripts/lib.sh} must agree. */
final class Platform {
  private Platform() {}

  static String current() {
    return of(System.getProperty("os.name"), System.getProperty("os.arch"));
  }

  static String of(String osName, String osArch) {
    String os = osName.toLowerCase(Locale.ROOT).split(" ", 2)[0];
    String arch = osArch.toLowerCase(Locale.ROOT);
    return (os.equals("mac") ? "macos" : os)
        + "-"
        + arch.replace("amd64", "x86_64").replace("arm64", "aarch64");
  }
}
