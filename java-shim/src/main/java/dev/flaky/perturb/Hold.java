package dev.flaky.perturb;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.List;

/** An order from the engine to make one thread late, at one visit to one point. */
public final class Hold {
  /** The point is one that the set-up of the test's class leads to. */
  public final boolean needsFixture;

  /** In nanoseconds; negative for as long as that makes a difference. */
  final long length;

  /** If not empty, it outlives its test, until a later one is about to read this. */
  final String untilRead;

  /** If not empty, the test's thread waits for it to begin before it first reads this. */
  final String beforeRead;

  /** In nanoseconds: how long the test takes, or forever if that is not known. */
  final long usual;

  private final boolean ofTheTest;
  private final String action;
  private final String line;
  private final String subject;
  private final int visit;

  public Hold(List<String> fields) {
    ofTheTest = fields.get(0).equals("test");
    action = fields.get(1);
    line = Point.line(fields.get(2));
    subject = fields.get(3);
    visit = Integer.parseInt(fields.get(4));
    needsFixture = Boolean.parseBoolean(fields.get(5));
    length = fields.get(6).isEmpty() ? -1 : MILLISECONDS.toNanos(Long.parseLong(fields.get(6)));
    untilRead = fields.get(7);
    beforeRead = fields.get(8);
    usual =
        fields.get(9).isEmpty()
            ? Long.MAX_VALUE
            : MILLISECONDS.toNanos(Long.parseLong(fields.get(9)));
  }

  boolean isAt(Point point, boolean byTheTest, int count) {
    return count == visit
        && byTheTest == ofTheTest
        && point.line.equals(line)
        && point.action.equals(action)
        && point.subject.equals(subject);
  }
}
