package dev.flaky.perturb;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One thing that a thread may do at one line of the project, and at which it can be held. */
public final class Point {
  public static final String READ = "read";
  public static final String WRITE = "write";
  public static final String MODIFY = "modify";
  public static final String LOCK = "lock";
  public static final String CALL = "call";
  public static final String POLL = "poll";
  public static final String INTERRUPT = "interrupt";
  public static final String CLOCK = "clock";
  static final String START = "start";
  static final String WORK = "work";
  static final String SLEEP = "sleep";
  static final String WAIT = "wait";

  private static final Map<String, Point> BY_NAME = new HashMap<>();
  private static final Set<String> PROJECT_CLASSES = ConcurrentHashMap.newKeySet();
  private static volatile Point[] numbered = new Point[1024];

  final String action;
  final String site;
  final String line;
  final String subject;
  final boolean isClock;
  private final int number = BY_NAME.size();

  private Point(String action, String site, String subject) {
    this.action = action;
    this.site = site;
    this.line = line(site);
    this.subject = subject;
    this.isClock = action.equals(CLOCK);
  }

  /** The number that rewritten code passes to its hook. */
  public static int number(String action, String site, String subject) {
    return of(action, site, subject).number;
  }

  public static void addProjectClass(String name) {
    PROJECT_CLASSES.add(name);
  }

  static Point numbered(int number) {
    return numbered[number];
  }

  static synchronized Point of(String action, String site, String subject) {
    String name = name(action, site, subject);
    Point point = BY_NAME.get(name);
    if (point == null) {
      point = new Point(action, site, subject);
      Point[] all = numbered;
      all = point.number < all.length ? all : Arrays.copyOf(all, 2 * all.length);
      all[point.number] = point;
      numbered = all;
      BY_NAME.put(name, point);
    }
    return point;
  }

  /** Whether it looks at that, and its line does not go on to change it. */
  boolean onlyLooksAt(String wanted) {
    synchronized (Point.class) {
      return (action.equals(READ) || action.equals(POLL))
          && subject.equals(wanted)
          && !BY_NAME.containsKey(name(MODIFY, site, subject))
          && !BY_NAME.containsKey(name(WRITE, site, subject));
    }
  }

  private static String name(String action, String site, String subject) {
    return action + ' ' + site + ' ' + subject;
  }

  /** The file and the line, since a patch changes the numbers of lambdas and anonymous classes. */
  static String line(String site) {
    String className = site.substring(0, site.lastIndexOf('.'));
    int nested = className.indexOf('$');
    String topClass = nested < 0 ? className : className.substring(0, nested);
    return topClass + site.substring(site.lastIndexOf(':'));
  }

  /** The project's own frames, innermost first. */
  static String ownFrames(StackTraceElement[] stack) {
    StringBuilder frames = new StringBuilder();
    for (StackTraceElement frame : stack) {
      if (isOwn(frame)) {
        frames.append(frames.length() == 0 ? "" : ";").append(Callers.text(frame));
      }
    }
    return frames.toString();
  }

  static boolean isOwn(StackTraceElement frame) {
    return isOwn(frame.getClassName());
  }

  static boolean isOwn(String className) {
    return PROJECT_CLASSES.contains(className);
  }

  static String innermost(String frames) {
    int end = frames.indexOf(';');
    return end < 0 ? frames : frames.substring(0, end);
  }
}
