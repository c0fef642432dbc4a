package dev.flaky.runner;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Describes what a test threw, within bounds, and without trusting any of its methods. */
public final class Failure {
  private static final int MESSAGE_CHARS = 2000;
  private static final int TRACE_CHARS = 16_000;
  private static final int FRAMES = 40;
  private static final int CAUSES = 8;

  private Failure() {}

  public static String summary(Throwable thrown) {
    String message = message(thrown);
    return thrown.getClass().getName() + (message.isEmpty() ? "" : ": " + message);
  }

  static String message(Throwable thrown) {
    try {
      String message = thrown.getMessage();
      return message == null ? "" : cut(message, MESSAGE_CHARS);
    } catch (Throwable broken) {
      return "(getMessage threw " + broken.getClass().getName() + ")";
    }
  }

  /** The innermost frame in the test's class or a superclass, looking into causes if need be. */
  static String site(Throwable thrown, String testClass) {
    Set<String> own = hierarchy(testClass);
    for (Throwable link : chain(thrown)) {
      for (StackTraceElement frame : frames(link)) {
        if (frame.getFileName() != null && own.contains(outermost(frame.getClassName()))) {
          return frame.getFileName() + ":" + frame.getLineNumber();
        }
      }
    }
    return "";
  }

  static String trace(Throwable thrown) {
    StringBuilder trace = new StringBuilder();
    for (Throwable link : chain(thrown)) {
      trace.append(trace.length() == 0 ? "" : "Caused by: ").append(summary(link)).append('\n');
      StackTraceElement[] frames = frames(link);
      for (int i = 0; i < Math.min(frames.length, FRAMES); i++) {
        if (frames[i].getClassName().startsWith(Failure.class.getPackage().getName())) {
          break;
        }
        trace.append("\tat ").append(frames[i]).append('\n');
      }
    }
    return cut(trace.toString(), TRACE_CHARS);
  }

  private static Set<String> hierarchy(String testClass) {
    Set<String> names = new HashSet<>();
    names.add(outermost(testClass));
    for (Class<?> type = Reflection.find(testClass); type != null; type = type.getSuperclass()) {
      String name = type.getName();
      if (name.startsWith("java.") || name.startsWith("junit.") || name.startsWith("spock.")) {
        break;
      }
      names.add(outermost(name));
    }
    return names;
  }

  private static String outermost(String className) {
    int nested = className.indexOf('$');
    return nested < 0 ? className : className.substring(0, nested);
  }

  private static List<Throwable> chain(Throwable thrown) {
    List<Throwable> chain = new ArrayList<>();
    try {
      for (Throwable link = thrown; link != null && chain.size() < CAUSES; link = link.getCause()) {
        chain.add(link);
      }
    } catch (Throwable ignored) {
      // The causes up to the broken one still help.
    }
    return chain;
  }

  private static StackTraceElement[] frames(Throwable thrown) {
    try {
      return thrown.getStackTrace().clone();
    } catch (Throwable broken) {
      return new StackTraceElement[0];
    }
  }

  private static String cut(String text, int limit) {
    return text.length() <= limit ? text : text.substring(0, limit) + "...";
  }
}
