package dev.flaky.perturb;

/** Collects garbage at the next lines of the project, once a weak or soft reference is made. */
public final class Collector {
  /** The object may live in a local variable until the method that made the reference returns. */
  private static final int LINES_ANYWHERE = 1;

  private static final int LINES_OF_THE_TEST = 4;
  private static final int MOST_COLLECTIONS = 12;

  private final Inputs inputs;
  private final boolean isOn;
  private final String testClass;
  private volatile int dueInTheTest;
  private int dueAnywhere;
  private int collections;
  private int stacks;
  private boolean hasSoft;

  Collector(Inputs inputs, Answer answer, String testClass) {
    this.inputs = inputs;
    this.isOn = answer.is("collect");
    this.testClass = testClass.split("\\$", 2)[0];
  }

  public static void refersWeakly() {
    refers(false);
  }

  public static void refers(boolean softly) {
    Inputs inputs = Inputs.active();
    Collector self = inputs == null ? null : inputs.collector;
    boolean isWanted =
        self != null && (self.isOn || (inputs.trace.on && self.stacks < Inputs.MOST_STACKS));
    if (isWanted && inputs.callers.enter()) {
      try {
        self.note(inputs.callers.userOfUtilities(), softly);
      } finally {
        inputs.callers.leave();
      }
    }
  }

  private synchronized void note(String maker, boolean softly) {
    // A test holds its own mocks.
    if (maker == null || maker.startsWith("org.mockito.")) {
      return;
    }
    if (stacks++ < Inputs.MOST_STACKS && inputs.trace.on) {
      inputs.note(softly ? "soft" : "weak", maker, new Throwable());
    }
    hasSoft |= softly;
    dueAnywhere = LINES_ANYWHERE;
    dueInTheTest = isOn ? LINES_OF_THE_TEST : 0;
  }

  /** Called at each line of the project. */
  public static void line(String className) {
    Inputs inputs = Inputs.active();
    if (inputs != null && inputs.collector.dueInTheTest > 0) {
      inputs.collector.collectIfDue(className.startsWith(inputs.collector.testClass));
    }
  }

  private synchronized void collectIfDue(boolean inTheTest) {
    if ((inTheTest || dueAnywhere > 0) && collections++ < MOST_COLLECTIONS) {
      dueAnywhere--;
      dueInTheTest = dueInTheTest - (inTheTest ? 1 : 0);
      System.gc();
      // A soft reference outlives the first collection after its last use.
      if (hasSoft) {
        System.gc();
      }
    }
  }
}
