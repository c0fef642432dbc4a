package dev.flaky.perturb;

import java.util.Locale;
import java.util.TimeZone;

/** What one test sees when it reads the wall clock. */
final class Readings {
  private static final int MOST_NOTED = 8;
  private static final int MOST_LOOKS = 500;

  /** A library's class with such a name reads the clock for its caller, and not for a log. */
  private static final String[] OF_TIME = {"Date", "Time", "Clock", "Calendar", "Instant", "time."};

  private final Inputs inputs;
  private final StillClock still;
  private final TimeZone zoneBefore;
  private int looks;
  private int stacks;
  private int stacksOfLibraries;
  private int counted;
  private boolean hasMetAnotherClock;

  Readings(Inputs inputs, Answer answer) {
    this.inputs = inputs;
    boolean hasZone = answer.is("date") && !answer.text(3).isEmpty();
    zoneBefore = hasZone ? TimeZone.getDefault() : null;
    if (hasZone) {
      TimeZone.setDefault(TimeZone.getTimeZone(answer.text(3)));
    }
    if (answer.is("date")) {
      Clock.setTo(Clock.instantOf(answer.number(1)));
    }
    still = answer.is("still") ? new StillClock(answer) : null;
  }

  void end() {
    Clock.setBack();
    if (zoneBefore != null) {
      TimeZone.setDefault(zoneBefore);
    }
  }

  long read(long running) {
    boolean isWanted = inputs.trace.on && looks++ < MOST_LOOKS;
    if ((still == null && !isWanted) || !inputs.callers.enter()) {
      return running;
    }
    try {
      long asked = System.nanoTime();
      String client = inputs.callers.client();
      int number = client == null ? 0 : count(client);
      return still == null || client == null ? running : still.read(number, asked);
    } finally {
      inputs.callers.leave();
    }
  }

  /** Only those readings get a number that a warm JVM and a cold one have in common. */
  private synchronized int count(String client) {
    if (Clock.hasNativeCode) {
      inputs.trace.add("native-clock", "", "", null);
    }
    if (!Point.isOwn(client) && !isOfTime(client)) {
      // At another date a logger would only roll its files over.
      if (!client.toLowerCase(Locale.ROOT).contains("log") && stacksOfLibraries++ == 0) {
        inputs.note("library-clock", client, new Throwable());
      }
      return 0;
    }
    if (stacks++ >= Inputs.MOST_STACKS) {
      return 0;
    }
    Throwable origin = new Throwable();
    boolean isOnlyOnce = false;
    for (StackTraceElement frame : origin.getStackTrace()) {
      // A format makes a calendar, and overwrites its time.
      if (frame.getClassName().startsWith("java.text.")) {
        return 0;
      }
      isOnlyOnce |= frame.getMethodName().equals("<clinit>");
    }
    int number = isOnlyOnce ? 0 : ++counted;
    if (number <= MOST_NOTED) {
      inputs.note("clock", Integer.toString(number), origin);
    }
    return number;
  }

  private static boolean isOfTime(String className) {
    for (String word : OF_TIME) {
      if (className.contains(word) && !className.contains("Runtime")) {
        return true;
      }
    }
    return false;
  }

  void meetsAnotherClock(boolean whoeverAsks) {
    if (inputs.trace.on && !hasMetAnotherClock && inputs.callers.enter()) {
      try {
        hasMetAnotherClock = whoeverAsks || inputs.callers.client() != null;
        if (hasMetAnotherClock) {
          inputs.trace.add("outside-clock", "", "", null);
        }
      } finally {
        inputs.callers.leave();
      }
    }
  }
}
