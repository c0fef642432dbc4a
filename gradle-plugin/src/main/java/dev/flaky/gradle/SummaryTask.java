package dev.flaky.gradle;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  /** Skips the task where one project's own report says it all. */
  public SummaryTask() {
    onlyIf("no single report says it all", task -> ((SummaryTask) task).modules().size() != 1);
  }

  @Internal
  protected abstract MapProperty<String, Object> getModule();

  @Internal
  protected abstract Property<Supplier<List<Map<String, Object>>>> getVisits();

  @TaskAction
  void run() {
    if (requests().isEmpty()) {
      getLogger().lifecycle("There are no tests for flaky to look at.");
      return;
    }
    Map<String, Object> last = requests().get(requests().size() - 1);
    Map<String, Object> request = new HashMap<>();
    request.put("goal", "summary");
    request.put("options", last.get("options"));
    request.put("commands", last.get("commands"));
    request.put("module", getModule().get());
    request.put("modules", modules());
    new Console(getLogger()).run(request);
  }

  private List<Map<String, Object>> requests() {
    return getVisits().get().get();
  }

  private List<Object> modules() {
    return requests().stream().map(request -> request.get("module")).distinct().collect(toList());
  }
}
