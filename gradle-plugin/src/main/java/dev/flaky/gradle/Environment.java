package dev.flaky.gradle;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.gradle.api.tasks.testing.Test;

/**
 * How a test task's environment differs from the build's. The configuration cache keeps only this,
 * so a reused entry still sees today's variables.
 */
final class Environment {
  /** A null value removes the variable. */
  private final Map<String, String> changes = new HashMap<>();

  Environment(Test test) {
    Map<String, String> inherited = current();
    inherited.keySet().forEach(name -> changes.put(name, null));
    test.getEnvironment().forEach((name, value) -> changes.put(name, String.valueOf(value)));
    changes
        .entrySet()
        .removeIf(entry -> Objects.equals(entry.getValue(), inherited.get(entry.getKey())));
  }

  /** {@code System.getenv} would make every variable an input of the configuration cache. */
  static Map<String, String> current() {
    return new HashMap<>(new ProcessBuilder().environment());
  }

  Map<String, String> resolve() {
    Map<String, String> environment = current();
    environment.putAll(changes);
    environment.values().removeIf(Objects::isNull);
    return environment;
  }
}
