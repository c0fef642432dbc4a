package dev.flaky.perturb;

import java.lang.reflect.Field;
import java.util.Arrays;

/** One instruction of the project that may use something shared. */
public final class Access {
  /** For each test. Later ones are a loop, which would take long to follow and show nothing new. */
  private static final int VISITS_HEARD = 16;

  private static volatile Access[] numbered = new Access[1024];
  private static int count;
  private static int generation;

  final boolean writes;
  final boolean isInATest;

  /** Of the field. */
  final String type;

  private final String owner;
  private final String name;
  private String subject;
  private int visits;
  private int visitedIn;

  private Access(String owner, String name, String type, boolean writes, boolean isInATest) {
    this.owner = owner;
    this.name = name;
    this.type = type;
    this.writes = writes;
    this.isInATest = isInATest;
  }

  /** The number that rewritten code passes to its hook. Without an owner, the name is a subject. */
  public static synchronized int number(
      String owner, String name, String type, boolean writes, boolean isInATest) {
    Access[] all = count < numbered.length ? numbered : Arrays.copyOf(numbered, 2 * count);
    all[count] = new Access(owner, name, type, writes, isInATest);
    numbered = all;
    return count++;
  }

  static Access numbered(int number) {
    return numbered[number];
  }

  static void hearAllAgain() {
    generation++;
  }

  boolean isDue() {
    if (visitedIn != generation) {
      visitedIn = generation;
      visits = 0;
    }
    return visits < VISITS_HEARD && ++visits > 0;
  }

  String subject() {
    if (subject == null) {
      subject = owner.isEmpty() ? name : declarer() + '.' + name;
    }
    return subject;
  }

  /** Code names an inherited field by the class through which it comes. */
  private String declarer() {
    try {
      Class<?> type = Class.forName(owner, false, ClassLoader.getSystemClassLoader());
      for (; type != null; type = type.getSuperclass()) {
        for (Field field : type.getDeclaredFields()) {
          if (field.getName().equals(name)) {
            return type.getName();
          }
        }
      }
      return owner;
    } catch (ClassNotFoundException | LinkageError unloadable) {
      return owner;
    }
  }
}
