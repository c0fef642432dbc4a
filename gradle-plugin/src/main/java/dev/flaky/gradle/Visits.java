package dev.flaky.gradle;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.gradle.api.invocation.Gradle;
import org.gradle.api.provider.Provider;
import org.gradle.api.services.BuildService;
import org.gradle.api.services.BuildServiceParameters;

/**
 * The requests of this build, for its closing summary. It also makes goals take turns, because a
 * test is only accused with nothing running beside it.
 *
 * <p>Sibling projects may load the plugin separately, so tasks know this only as a supplier.
 */
public abstract class Visits
    implements BuildService<BuildServiceParameters.None>, Supplier<List<Map<String, Object>>> {
  private final List<Map<String, Object>> requests = new CopyOnWriteArrayList<>();

  static Provider<Visits> register(Gradle gradle) {
    return gradle
        .getSharedServices()
        .registerIfAbsent("flaky", Visits.class, spec -> spec.getMaxParallelUsages().set(1));
  }

  @Override
  public List<Map<String, Object>> get() {
    return requests;
  }
}
