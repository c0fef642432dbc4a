package dev.flaky.perturb;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import java.util.StringJoiner;

/**
 * Tells on whose behalf the JDK is working. It is never installed as a security manager: that class
 * merely has the one way to list the callers, without the cost of a stack trace, on every JDK.
 */
@SuppressWarnings("removal")
final class Callers extends SecurityManager {
  private static final int MAX_FRAMES = 80;

  /** Code that works for whoever called it. */
  private static final String[] SERVANTS = {
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "com.sun.",
    "dev.flaky.perturb.",
    "org.junit.Assert",
    "org.junit.jupiter.api.Assert",
    "junit.framework.Assert",
    "org.testng.Assert"
  };

  /** Code that runs tests and loads classes. It must see the JDK as it really is. */
  private static final String[] MACHINERY = {
    "org.junit.",
    "junit.",
    "org.testng.",
    "org.spockframework.",
    "org.jacoco.",
    "net.bytebuddy.",
    "dev.flaky.runner.",
    "dev.flaky.database.",
    "java.lang.ClassLoader",
    "java.lang.invoke.MethodHandleNatives",
    "java.lang.reflect.Proxy",
    "java.io.ObjectStreamClass",
    "jdk.internal.loader.",
    "sun.instrument.",
    "sun.reflect.annotation.",
    "sun.security."
  };

  /** Code of the JDK that lies between a class and the numbers that it draws for itself. */
  private static final String[] GENERATORS = {
    "dev.flaky.perturb.",
    "java.util.",
    "java.math.",
    "java.lang.Math",
    "java.lang.StrictMath",
    "java.lang.invoke.",
    "java.security.SecureRandom",
    "jdk.internal.util.random."
  };

  private static final String[] UTILITIES = {
    "dev.flaky.perturb.", "java.util.WeakHashMap", "java.util.Collections$", "java.util.Map"
  };

  /** These ask the tests for their parameters, whose order gives the invocations their names. */
  private static final Set<String> PARAMETER_READERS =
      new HashSet<>(
          Arrays.asList(
              "org.junit.runners.Parameterized",
              "org.junit.runners.Parameterized$RunnersFactory",
              "org.junit.jupiter.params.provider.MethodArgumentsProvider",
              "org.testng.internal.Parameters"));

  /** For all parts: while one lists the callers, the JDK may not yet be able to for another. */
  private static final ThreadLocal<Boolean> BUSY = new ThreadLocal<>();

  /** False if this thread is in a hook already. The hooks use the very classes that call them. */
  boolean enter() {
    if (Boolean.TRUE.equals(BUSY.get())) {
      return false;
    }
    BUSY.set(true);
    return true;
  }

  void leave() {
    BUSY.set(false);
  }

  /** The top-level class for which the JDK is working, or null if it must not be disturbed. */
  String client() {
    String client = null;
    for (Class<?> caller : getClassContext()) {
      String name = caller.getName();
      if (client != null) {
        if (PARAMETER_READERS.contains(name)) {
          return null;
        }
      } else if (isMachinery(name)) {
        return null;
      } else if (!startsWithAny(name, SERVANTS)) {
        int nested = name.indexOf('$');
        client = nested > 0 ? name.substring(0, nested) : name;
      }
    }
    return client;
  }

  /** As {@link #client}, but null where the JDK draws for a purpose of its own. */
  String drawer() {
    return clientRightBehind(GENERATORS);
  }

  /** As {@link #client}, but null where the JDK keeps a map of its own. */
  String userOfUtilities() {
    return clientRightBehind(UTILITIES);
  }

  /** Whether a class outside the JDK has itself called {@code System} or {@code Runtime}. */
  boolean isCalledDirectly() {
    return clientRightBehind(
            new String[] {"dev.flaky.perturb.", "java.lang.Runtime", "java.lang.System"})
        != null;
  }

  /** Whether the JDK is working for our own channel to the engine. */
  boolean isTheRunner() {
    for (Class<?> caller : getClassContext()) {
      if (!startsWithAny(caller.getName(), SERVANTS)) {
        return caller.getName().startsWith("dev.flaky.runner.");
      }
    }
    return false;
  }

  private String clientRightBehind(String[] prefixes) {
    for (Class<?> caller : getClassContext()) {
      if (!startsWithAny(caller.getName(), prefixes)) {
        return startsWithAny(caller.getName(), SERVANTS) ? null : client();
      }
    }
    return null;
  }

  /** The line that called into the JDK. */
  static String site(Throwable stack) {
    for (StackTraceElement frame : stack.getStackTrace()) {
      if (!startsWithAny(frame.getClassName(), SERVANTS)) {
        return text(frame);
      }
    }
    return "";
  }

  /** Innermost first, without our own frames. */
  static String stack(Throwable stack) {
    StringJoiner frames = new StringJoiner(";");
    StackTraceElement[] all = stack.getStackTrace();
    for (StackTraceElement frame : Arrays.copyOf(all, Math.min(all.length, MAX_FRAMES))) {
      if (!frame.getClassName().startsWith("dev.flaky.perturb.")) {
        frames.add(text(frame));
      }
    }
    return frames.toString();
  }

  static String text(StackTraceElement frame) {
    return frame.getClassName()
        + '.'
        + frame.getMethodName()
        + ':'
        + Math.max(frame.getLineNumber(), 0);
  }

  static boolean isOfTheJdkOrAFramework(String name) {
    return name.startsWith("org.apiguardian.")
        || startsWithAny(name, SERVANTS)
        || startsWithAny(name, MACHINERY);
  }

  private static boolean isMachinery(String name) {
    return startsWithAny(name, MACHINERY) && !name.contains(".Assert");
  }

  static boolean startsWithAny(String name, String[] prefixes) {
    for (String prefix : prefixes) {
      if (name.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }
}
