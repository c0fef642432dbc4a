package dev.flaky.gradle;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.gradle.api.DefaultTask;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.work.DisableCachingByDefault;

/** Follows the last goal of a build, and sums up if several projects ran one. */
@DisableCachingByDefault(because = "It speaks of this build alone")
public abstract class SummaryTask extends DefaultTask {
  @Internal
  protected abstract MapProperty<String, Object> getRequest();

  @Internal
  protected abstract Property<Supplier<Set<Object>>> getVisits();

  @TaskAction
  void run() {
    Map<String, Object> request = new HashMap<>(getRequest().get());
    request.put("modules", modules());
    new Console(getLogger()).run(request);
  }

  Set<Object> modules() {
    return getVisits().get().get();
  }
}
