package dev.flaky.runner.platform;

import java.util.Arrays;
import java.util.Iterator;
import java.util.regex.Pattern;

/** Reads the Platform's unique ids, such as {@code [engine:e]/[class:C]/[method:m()]}, as text. */
final class Ids {
  static final String JUPITER = "[engine:junit-jupiter]";
  static final String SPOCK = "[engine:spock]";
  static final String CUCUMBER = "[engine:cucumber]";
  static final String JQWIK = "[engine:jqwik]";
  static final String KOTEST = "[engine:kotest]";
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

  /** The engine that made it, which within a suite is not the first. */
  static String innermostEngine(String id) {
    return engine(id.substring(Math.max(0, id.lastIndexOf("[engine:"))));
  }

  /** The id of that engine's child that holds this one: as a rule, the outermost class. */
  static String top(String id) {
    int end = id.indexOf('/', id.indexOf('/', id.lastIndexOf("[engine:")) + 1);
    return end < 0 || id.indexOf('/', id.lastIndexOf("[engine:")) < 0 ? id : id.substring(0, end);
  }

  /** What a segment says after its type. */
  static String value(String segment) {
    return segment.substring(segment.indexOf(':') + 1, segment.length() - 1);
  }

  /** The id of one invocation of a unit, from the suffix that {@link Events} gave it. */
  static String ofInvocation(String unit, String suffix) {
    Iterator<String> numbers =
        Arrays.asList(suffix.substring(1, suffix.length() - 1).split("\\]\\[", -1)).iterator();
    StringBuilder id = new StringBuilder();
    for (String segment : unit.split("/", -1)) {
      id.append(id.length() == 0 ? "" : "/").append(segment);
      if (segment.contains("class-template:") && numbers.hasNext()) {
        id.append('/').append(CLASS_INVOCATION).append('#').append(numbers.next()).append(']');
      }
    }
    while (numbers.hasNext()) {
      String number = numbers.next();
      String type = "test-template-invocation:#";
      if (innermostEngine(unit).equals(SPOCK)) {
        type = "iteration:";
      } else if (unit.contains("/[test-factory:")) {
        type = numbers.hasNext() ? "dynamic-container:#" : "dynamic-test:#";
      }
      id.append("/[").append(type).append(number).append(']');
    }
    return id.toString();
  }

  /** The id that a descriptor has in a class with all its invocations. */
  static String withoutClassInvocations(String id) {
    return id.contains(CLASS_INVOCATION)
        ? id.replaceAll("/" + Pattern.quote(CLASS_INVOCATION) + "#\\d+\\]", "")
        : id;
  }

  /**
   * Other engines may sort their classes, so an execution ends where an order goes against theirs.
   */
  static boolean keepsClassOrder(String engine) {
    return engine.equals(JUPITER) || engine.equals(SPOCK);
  }
}
