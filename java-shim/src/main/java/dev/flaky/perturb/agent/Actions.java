package dev.flaky.perturb.agent;

import dev.flaky.perturb.Point;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** What a call does that another thread may notice, going by the method's class and name. */
final class Actions {
  private static final Pattern CLOCK =
      Pattern.compile(
          "java/lang/System\\.(currentTimeMillis|nanoTime)\\(.*|java/time/\\w+\\.now\\(\\).*"
              + "|java/util/Date\\.<init>\\(\\)V");
  private static final Pattern LOCK =
      Pattern.compile("java/util/concurrent/.*\\.(lock|tryLock|acquire|tryAcquire)\\w*\\(.*");
  private static final String CONTAINER =
      "java/(util/(concurrent/(?!TimeUnit|ThreadLocal|locks)[\\w/]+"
          + "|\\w*(List|Map|Set|Queue|Deque|Collection|Vector|Stack|table))|lang/StringBuffer)\\.";
  private static final Pattern MODIFY =
      Pattern.compile(
          CONTAINER
              + "(add|put|remove|set|lazySet|offer|poll|clear|push|pop|drain|append|replace|merge"
              + "|compute|increment|decrement|getAnd|compareAnd|update|accumulate|countDown"
              + "|complete|release|cancel|shutdown).*"
              + "|java/net/(ServerSocket|DatagramSocket)\\.(<init>\\(I|bind).*"
              + "|java/nio/channels/\\w+\\.bind.*|java/nio/file/Files\\.(write|create|move).*");
  private static final Pattern POLL =
      Pattern.compile(
          "java/util/concurrent/.*\\.(isDone|isTerminated|isCancelled|get\\w*Count|getNow)\\(.*"
              + "|java/util/concurrent/atomic/\\w+\\.(get|sum|\\w+Value)\\(.*"
              + "|java/lang/Thread\\.(isAlive|getState)\\(.*");
  private static final Pattern READ =
      Pattern.compile(
          CONTAINER + "(get\\(.*Object;\\).*|get\\(I.*|(size|isEmpty|contains|peek|iterator).*)");

  private static final Map<String, String> KNOWN = new ConcurrentHashMap<>();

  private Actions() {}

  /** One of the actions of {@link Point}, or empty. */
  static String ofTheJdk(String call) {
    String action = KNOWN.get(call);
    if (action == null) {
      action = find(call);
      KNOWN.put(call, action);
    }
    return action;
  }

  private static String find(String call) {
    Pattern[] patterns = {CLOCK, LOCK, MODIFY, POLL, READ};
    String[] actions = {Point.CLOCK, Point.LOCK, Point.MODIFY, Point.POLL, Point.READ};
    for (int index = 0; index < patterns.length; index++) {
      if (patterns[index].matcher(call).matches()) {
        return actions[index];
      }
    }
    return "";
  }
}
