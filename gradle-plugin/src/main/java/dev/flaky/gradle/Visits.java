package dev.flaky.gradle;

import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;
import org.gradle.api.invocation.Gradle;
import org.gradle.api.provider.Provider;
import org.gradle.api.services.BuildService;
import org.gradle.api.services.BuildServiceParameters;

/**
 * The modules that wrote a report in this build, for its closing summary. It also makes goals take
 * turns, because a test is only accused with nothing running beside it.
 *
 * <p>Sibling projects may load the plugin separately, so tasks know this only as a supplier.
 */
public abstract class Visits
    implements BuildService<BuildServiceParameters.None>, Supplier<Set<Object>> {
  private final Set<Object> modules = new CopyOnWriteArraySet<>();

  static Provider<Visits> register(Gradle gradle) {
    return gradle
        .getSharedServices()
        .registerIfAbsent("flaky", Visits.class, spec -> spec.getMaxParallelUsages().set(1));
  }

  @Override
  public Set<Object> get() {
    return modules;
  }
}
