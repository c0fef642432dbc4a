package dev.flaky.runner.junit;

import dev.flaky.runner.Reflection;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import junit.framework.Test;

/** What a class says about itself to JUnit 3 and 4, read without initialising it. */
final class Declarations {
  private Declarations() {}

  static boolean isJUnit3(Class<?> type) {
    return isConcrete(type) && (Test.class.isAssignableFrom(type) || suiteMethod(type) != null);
  }

  static boolean isJUnit4(Class<?> type) {
    if (!isConcrete(type)) {
      return false;
    }
    if (Reflection.annotated(type.getAnnotations(), "org.junit.runner.RunWith")) {
      return true;
    }
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      for (Method method : owner.getDeclaredMethods()) {
        if (Reflection.annotated(method.getAnnotations(), "org.junit.Test")) {
          return true;
        }
      }
    }
    return false;
  }

  /** The static {@code suite()} method, or null. */
  static Method suiteMethod(Class<?> type) {
    try {
      Method method = type.getMethod("suite");
      boolean usable =
          Modifier.isStatic(method.getModifiers())
              && Test.class.isAssignableFrom(method.getReturnType());
      return usable ? method : null;
    } catch (NoSuchMethodException none) {
      return null;
    }
  }

  static boolean ordersMethods(String className) {
    Class<?> type = Reflection.find(className);
    return type != null
        && Reflection.annotated(
            type.getAnnotations(),
            "org.junit.FixMethodOrder",
            "org.junit.runner.OrderWith",
            "spock.lang.Stepwise");
  }

  private static boolean isConcrete(Class<?> type) {
    return !Modifier.isAbstract(type.getModifiers());
  }
}
