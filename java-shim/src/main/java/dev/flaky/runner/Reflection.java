package dev.flaky.runner;

import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reaches what differs between versions of a framework, or what it does not make public. */
public final class Reflection {
  /** Taken once, because a test may leave another context loader behind. */
  private static final ClassLoader TESTS = Thread.currentThread().getContextClassLoader();

  private Reflection() {}

  /** Loads a class without initialising it. */
  public static Class<?> load(String name) throws ClassNotFoundException {
    return Class.forName(name, false, TESTS);
  }

  /** Like {@link #load}, but null if the class is missing or broken. */
  public static Class<?> find(String name) {
    try {
      return load(name);
    } catch (ClassNotFoundException | LinkageError missing) {
      return null;
    }
  }

  public static Object instantiate(String name) throws ReflectiveOperationException {
    return load(name).getConstructor().newInstance();
  }

  /** The method of that signature, whatever its visibility, or null. */
  public static Method method(Class<?> type, String name, Class<?>... parameters) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      try {
        Method method = owner.getDeclaredMethod(name, parameters);
        method.setAccessible(true);
        return method;
      } catch (NoSuchMethodException ignored) {
        // A superclass may declare it.
      }
    }
    return null;
  }

  public static Object call(Object target, String name) {
    return call(target, method(target.getClass(), name));
  }

  public static Object call(Object target, Method method, Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException wrapper) {
      throw new IllegalStateException(Failure.summary(wrapper.getCause()), wrapper.getCause());
    } catch (IllegalAccessException refused) {
      throw new IllegalStateException(refused);
    }
  }

  /** The first value of that type in the fields that {@code owner} declares, or null. */
  public static <T> T field(Object target, Class<?> owner, Class<T> type) {
    for (Object value : fields(target, owner)) {
      if (type.isInstance(value)) {
        return type.cast(value);
      }
    }
    return null;
  }

  /** The objects in the instance fields that {@code owner} declares. */
  public static List<Object> fields(Object target, Class<?> owner) {
    List<Object> values = new ArrayList<>();
    for (Field field : owner.getDeclaredFields()) {
      if (!Modifier.isStatic(field.getModifiers()) && !field.getType().isPrimitive()) {
        field.setAccessible(true);
        try {
          values.add(field.get(target));
        } catch (IllegalAccessException refused) {
          throw new IllegalStateException(refused);
        }
      }
    }
    return values;
  }

  /** The objects in all its instance fields, but for those that the JDK declares. None is null. */
  public static List<Object> allFields(Object target) {
    List<Object> values = new ArrayList<>();
    for (Class<?> owner = target.getClass();
        owner.getClassLoader() != null;
        owner = owner.getSuperclass()) {
      values.addAll(fields(target, owner));
    }
    values.removeAll(Collections.singleton(null));
    return values;
  }

  public static void set(Object target, String name, Object value) {
    for (Class<?> owner = target.getClass(); owner != null; owner = owner.getSuperclass()) {
      try {
        Field field = owner.getDeclaredField(name);
        field.setAccessible(true);
        field.set(target, value);
        return;
      } catch (ReflectiveOperationException ignored) {
        // A superclass may declare it.
      }
    }
  }

  /** Goes by name, as the annotation may be newer than the project's framework. */
  public static boolean annotated(Annotation[] annotations, String... names) {
    for (Annotation annotation : annotations) {
      for (String name : names) {
        if (annotation.annotationType().getName().equals(name)) {
          return true;
        }
      }
    }
    return false;
  }
}
