package dev.flaky.runner.platform;

/** Reads the Platform's unique ids, such as {@code [engine:e]/[class:C]/[method:m()]}, as text. */
final class Ids {
  static final String JUPITER = "[engine:junit-jupiter]";
  static final String SPOCK = "[engine:spock]";
  static final String JQWIK = "[engine:jqwik]";
  static final String SUITE = "[engine:junit-platform-suite]";
  static final String TESTNG = "[engine:testng]";

  /** The paths of Vintage's tests are the JUnit 4 driver's, which start with a slash. */
  static final String VINTAGE = "";

  static final String VINTAGE_ENGINE = "[engine:junit-vintage]";
  static final String CLASS_INVOCATION = "[class-template-invocation:";

  private Ids() {}

  static String engine(String id) {
    int end = id.indexOf('/');
    return end < 0 ? id : id.substring(0, end);
  }

  /** The id of the engine's child that holds this one: as a rule, the outermost class. */
  static String top(String id) {
    int end = id.indexOf('/', id.indexOf('/') + 1);
    return end < 0 ? id : id.substring(0, end);
  }

  /** What a segment says after its type. */
  static String value(String segment) {
    return segment.substring(segment.indexOf(':') + 1, segment.length() - 1);
  }

  /** Other engines get an execution for each class, which leaves them no choice of order. */
  static boolean keepsClassOrder(String engine) {
    return engine.equals(JUPITER) || engine.equals(SPOCK) || engine.equals(VINTAGE);
  }
}
