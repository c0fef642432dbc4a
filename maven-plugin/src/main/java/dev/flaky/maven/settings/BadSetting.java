package dev.flaky.maven.settings;

/**
 * A setting that would stop the build's own tests too. The message gives the cause and the next
 * step.
 */
final class BadSetting extends RuntimeException {
  private static final long serialVersionUID = 1L;

  BadSetting(String message) {
    super(message);
  }

  BadSetting(String message, Exception cause) {
    super(message, cause);
  }
}
