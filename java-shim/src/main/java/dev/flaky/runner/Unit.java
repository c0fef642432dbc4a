package dev.flaky.runner;

import dev.flaky.perturb.Answer;
import dev.flaky.perturb.Hold;
import java.util.ArrayList;
import java.util.List;

/** One entry of the order to run, read from the locator that discovery gave it. */
public final class Unit {
  /** Marks a group in {@link #place} whose children the framework runs in its own order. */
  static final String PINNED = "!";

  public final Address address;
  public final String className;

  /** The only invocations to run, each as a suffix such as {@code [2]}. Empty for all. */
  public final List<String> invocations;

  final List<Hold> holds = new ArrayList<>();

  /** Null where the test is told the truth. */
  Answer answer;

  /** The fields of its overlap with another test, or null. */
  List<String> overlap;

  /** The fields of a question about state that begins with it, or null. */
  List<String> question;

  final int position;
  final String locator;

  /** The numbers of the groups that hold it, from the root down, and then its own. */
  final String[] place;

  boolean finished;

  Unit(int position, String locator, List<String> invocations) {
    String[] parts = locator.split(";", 5);
    this.position = position;
    this.locator = locator;
    this.invocations = invocations;
    this.place = parts[0].split(",", -1);
    this.className = parts[1];
    this.address = new Address(parts[2], parts[3].isEmpty() ? className : parts[3], parts[4]);
  }

  /** No class name holds a semicolon, and the path, which may, comes last. */
  static String locator(String place, String className, Address address) {
    String owner = address.owner.equals(className) ? "" : address.owner;
    return String.join(";", place, className, address.framework, owner, address.path);
  }

  /** Its class is to be set up just for it, as its hold or its answer applies there too. */
  boolean needsOwnFixture() {
    for (Hold hold : holds) {
      if (hold.needsFixture) {
        return true;
      }
    }
    return answer != null && answer.allowsOwnFixture;
  }

  /** It is neither overlapped with another, nor the start of a question that repeats units. */
  public boolean runsOnceByItself() {
    return overlap == null && question == null;
  }

  /** Whether it has had an outcome; further invocations may follow. */
  public boolean isFinished() {
    return finished;
  }
}
