package dev.flaky.perturb;

/** A task or a thread on its way from the line that made it to the thread that will run it. */
final class HandOver {
  private static final String[] OF_THE_JDK = {"java.", "jdk.", "sun.", "dev.flaky.perturb."};

  /** A framework gives a test with a time limit a thread of its own. */
  private static final String[] FRAMEWORKS = {"org.junit.", "junit.", "org.testng."};

  /** These start threads, and make tasks, only to carry the tasks of others. */
  private static final String[] CARRIERS = {
    "java.util.concurrent.ThreadPoolExecutor.addWorker",
    "java.util.concurrent.ForkJoinPool.createWorker",
    "java.util.Timer.<init>",
    "java.lang.VirtualThread.submit",
    "java.lang.VirtualThread.externalSubmit",
    "java.lang.VirtualThread.lazySubmit",
    "java.lang.VirtualThread.schedule"
  };

  final Thread from = Thread.currentThread();
  final boolean isTheTest;
  final boolean isOnlyACarrier;

  /** The project's frames that led to it. */
  final String frames;

  String site;
  int ordinal;
  boolean inFixture;

  HandOver(StackTraceElement[] stack) {
    boolean carries = false;
    int caller = 0;
    while (caller < stack.length && Callers.startsWithAny(name(stack[caller]), OF_THE_JDK)) {
      carries |= Callers.startsWithAny(name(stack[caller++]), CARRIERS);
    }
    isOnlyACarrier = carries;
    isTheTest = caller < stack.length && Callers.startsWithAny(name(stack[caller]), FRAMEWORKS);
    frames = Point.ownFrames(stack);
    site = Point.innermost(frames);
  }

  /** At which a thread takes it up. */
  Point point() {
    return Point.of(Point.WORK, site, "");
  }

  private static String name(StackTraceElement frame) {
    return frame.getClassName() + '.' + frame.getMethodName();
  }
}
