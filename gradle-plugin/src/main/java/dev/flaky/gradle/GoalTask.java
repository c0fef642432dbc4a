package dev.flaky.gradle;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.work.DisableCachingByDefault;

/** Runs one goal on one project. It declares no outputs, so it is never up to date. */
@DisableCachingByDefault(because = "Each run is a new experiment")
public abstract class GoalTask extends OptionsTask {
  /** Returns the parts of the request that do not depend on the tests. */
  @Internal
  protected abstract MapProperty<String, Object> getRequest();

  /** Returns what was copied from the test task; absent in a project that has none. */
  @Internal
  protected abstract Property<Tests> getTests();

  @Internal
  protected abstract Property<Supplier<List<Map<String, Object>>>> getVisits();

  @TaskAction
  void run() {
    Tests tests = getTests().getOrNull();
    if (tests == null || !tests.exist()) {
      getLogger().info("No tests in this project.");
      setDidWork(false);
      return;
    }
    Map<String, Object> request = new HashMap<>(getRequest().get());
    request.put("executions", Collections.singletonList(tests.execution()));
    request.put("compiler", tests.compiler());
    request.put("warnings", tests.warnings());
    getVisits().get().get().add(request);
    new Console(getLogger()).run(request);
  }
}
