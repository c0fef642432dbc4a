package dev.flaky.perturb;

import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Stands in for every generator that has no seed of its own, so that a run can be repeated. Each
 * class that draws has its own stream, so a library that draws only on first use shifts no other.
 */
public final class Draws {
  /** Later draws go on with the last stream, which spares a look at the stack. */
  private static final int MOST_LOOKS = 200;

  private static final int MOST_VALUES = 4;
  private static final int LONGEST_VALUE = 60;
  private static final long RECENT_MILLIS = 2_000;
  private static final long RECENT_NANOS = 2_000_000_000;

  private final Inputs inputs;
  private final boolean isSeeded;
  private final long seed;
  private final Map<String, long[]> streams = new HashMap<>();
  private long[] stream;
  private int looks;
  private int values;
  private Thread drawing;
  private long lastTime;
  private long seedForLastTime;

  Draws(Inputs inputs, Answer answer, String test) {
    this.inputs = inputs;
    isSeeded = answer.is("draws");
    seed = isSeeded ? Perturbation.mix(answer.number(1), test.hashCode()) : 0;
  }

  private static Draws active() {
    Inputs inputs = Inputs.active();
    return inputs != null && (inputs.trace.on || inputs.draws.isSeeded) ? inputs.draws : null;
  }

  public static long bits(long real, boolean isFree) {
    Draws self = isFree ? active() : null;
    return self != null && self.look(false) ? self.next(real) : real;
  }

  public static int someBits(int real, int count, boolean isFree) {
    Draws self = isFree ? active() : null;
    boolean isOurs = self != null && self.look(false) && self.isSeeded;
    return isOurs ? (int) (self.next(0) >>> (Long.SIZE - count)) : real;
  }

  public static void bytes(byte[] real, boolean isFree) {
    Draws self = isFree ? active() : null;
    if (self != null && self.look(true)) {
      for (int place = 0; place < real.length; place++) {
        real[place] = (byte) self.next(real[place]);
      }
    }
  }

  /** The time is as good as no seed. */
  public static long seed(long given) {
    Draws self = active();
    boolean isTime =
        self != null
            && (Math.abs((double) given - Clock.now()) < RECENT_MILLIS
                || Math.abs((double) given - System.nanoTime()) < RECENT_NANOS);
    if (!isTime || !self.look(true)) {
      return given;
    }
    synchronized (self) {
      self.seedForLastTime = given == self.lastTime ? self.seedForLastTime : self.next(given);
      self.lastTime = given;
      return self.seedForLastTime;
    }
  }

  /** Called by the project's code with the result of each call, which may have been drawn. */
  public static void returned(Object result) {
    Draws self = active();
    if (self == null || self.drawing != Thread.currentThread()) {
      return;
    }
    self.drawing = null;
    boolean isText = result instanceof String || result instanceof Character;
    boolean isPlain =
        result instanceof Number || result instanceof Boolean || result instanceof UUID;
    if ((isText || isPlain) && self.values++ < MOST_VALUES) {
      String text = result.toString();
      text = text.length() > LONGEST_VALUE ? text.substring(0, LONGEST_VALUE) + "..." : text;
      self.inputs.note("drawn", isText ? '"' + escaped(text) + '"' : text, new Throwable());
    }
  }

  private static String escaped(String text) {
    StringBuilder escaped = new StringBuilder();
    for (int place = 0; place < text.length(); place++) {
      char letter = text.charAt(place);
      boolean isPlain = letter >= ' ' && letter <= '~';
      escaped.append(isPlain ? String.valueOf(letter) : String.format("\\u%04x", (int) letter));
    }
    return escaped.toString();
  }

  /** Whether the draw is for the test, and not for the JDK or the framework. */
  private boolean look(boolean always) {
    if (!always && looks >= (isSeeded ? MOST_LOOKS : Inputs.MOST_STACKS)) {
      return stream != null;
    }
    if (!inputs.callers.enter()) {
      return false;
    }
    try {
      String drawer = inputs.callers.drawer();
      if (drawer != null) {
        turnTo(drawer);
      }
      return drawer != null;
    } finally {
      inputs.callers.leave();
    }
  }

  private synchronized void turnTo(String drawer) {
    if (!streams.containsKey(drawer)) {
      streams.put(drawer, new long[] {Perturbation.mix(seed, drawer.hashCode())});
    }
    stream = streams.get(drawer);
    drawing = Thread.currentThread();
    if (looks++ < Inputs.MOST_STACKS && inputs.trace.on) {
      Throwable origin = new Throwable();
      boolean isIdentifier = false;
      for (StackTraceElement frame : origin.getStackTrace()) {
        isIdentifier |= frame.getClassName().equals("java.util.UUID");
      }
      inputs.note(isIdentifier ? "identifier" : "random", "", origin);
    }
  }

  private synchronized long next(long real) {
    return isSeeded ? Perturbation.mix(0, stream[0]++) : real;
  }
}
