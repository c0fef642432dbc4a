package dev.flaky.gradle;

import java.lang.reflect.InvocationTargetException;
import org.gradle.api.GradleException;
import org.gradle.api.provider.Provider;

/** Reads what other plugins, or only some versions of Gradle, have. */
final class Getters {
  private Getters() {}

  /** Follows the getters of these names. Returns null where one is missing or has no value. */
  static Object read(Object start, String... getters) {
    Object value = start;
    for (int i = 0; value != null && i < getters.length; i++) {
      try {
        value = value.getClass().getMethod(getters[i]).invoke(value);
      } catch (NoSuchMethodException absent) {
        return null;
      } catch (IllegalAccessException | InvocationTargetException e) {
        throw new GradleException("flaky cannot call " + getters[i] + " on " + value + ".", e);
      }
      value = value instanceof Provider ? ((Provider<?>) value).getOrNull() : value;
    }
    return value;
  }
}
