package dev.flaky.gradle;

import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.gradle.api.logging.LogLevel;
import org.gradle.api.provider.MapProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Internal;
import org.gradle.api.tasks.TaskAction;
import org.gradle.api.tasks.VerificationException;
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
  protected abstract Property<Supplier<Set<Object>>> getVisits();

  @Internal
  protected abstract Property<Boolean> getSkipped();

  @Internal
  protected abstract Property<String> getWhyNone();

  @TaskAction
  void run() {
    if (getSkipped().get()) {
      getLogger().lifecycle("Skipped, as flaky.skip is set.");
      return;
    }
    Map<String, Object> request = new HashMap<>(getRequest().get());
    Tests tests = getTests().getOrNull();
    if (tests == null || !tests.exist()) {
      boolean alone = !request.containsKey("modules");
      getLogger()
          .log(
              alone || getWhyNone().isPresent() ? LogLevel.LIFECYCLE : LogLevel.INFO,
              getWhyNone().getOrElse("This project has no tests to run."));
      setDidWork(false);
      return;
    }
    request.put("executions", Collections.singletonList(tests.execution()));
    request.put("compiler", tests.compiler());
    request.put("warnings", tests.warnings());
    try {
      new Console(getLogger()).run(request);
      noteForSummary(request);
    } catch (VerificationException answeredNo) {
      noteForSummary(request);
      throw answeredNo;
    }
  }

  private void noteForSummary(Map<String, Object> request) {
    if (Goal.withId((String) request.get("goal")).writesReport()) {
      getVisits().get().get().add(request.get("module"));
    }
  }
}
