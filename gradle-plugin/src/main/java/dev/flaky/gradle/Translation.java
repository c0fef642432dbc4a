package dev.flaky.gradle;

import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.gradle.api.GradleException;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.execution.TaskExecutionGraph;
import org.gradle.api.specs.Spec;
import org.gradle.api.tasks.testing.Test;

/**
 * Feeds a goal's task from its project. Everything is read late, once the scripts and the flags
 * have had their say, and is copied, because the configuration cache can hold no project or task.
 */
final class Translation {
  private final Project project;
  private final Goal goal;
  private final GoalTask task;

  Translation(Project project, Goal goal, GoalTask task) {
    this.project = project;
    this.goal = goal;
    this.task = task;
  }

  void wire() {
    task.dependsOn((Callable<List<Task>>) this::prerequisites);
    task.getRequest().set(project.provider(this::request));
    task.getTests().set(project.provider(this::tests));
    task.getWhyNone().set(project.provider(this::whyNone));
    task.getSkipped().set(project.provider(this::skipped));
  }

  /** What the test task waits for, but no tests: one that fails must not stop us. */
  private List<Task> prerequisites() {
    Test test = testTask();
    if (test == null || !goal.runsTests) {
      return Collections.emptyList();
    }
    return test.getTaskDependencies().getDependencies(test).stream()
        .filter(prerequisite -> !(prerequisite instanceof Test))
        .collect(toList());
  }

  private Map<String, Object> request() {
    Map<String, Object> module = module(project);
    module.put("build_files", BuildFiles.of(project));
    Map<String, Object> request = new HashMap<>();
    request.put("goal", goal.id());
    request.put("options", options());
    request.put("commands", Commands.forProject(project, task.getFlags().get()));
    request.put("module", module);
    String chosen = options().getOrDefault("testTask", usualTaskName());
    if (!chosen.equals(usualTaskName())) {
      request.put("narrowed_by", Collections.singletonMap("testTask", chosen));
    }
    TaskExecutionGraph graph = project.getGradle().getTaskGraph();
    List<Object> visited =
        project.getRootProject().getAllprojects().stream()
            .filter(other -> graph.hasTask(other.absoluteProjectPath(goal.taskName())))
            .map(Translation::module)
            .collect(toList());
    if (visited.size() > 1) {
      request.put("modules", visited);
    }
    return request;
  }

  /** The closing summary's request, but for its modules. */
  static Map<String, Object> summaryRequest(Project root) {
    Map<String, Object> request = new HashMap<>();
    request.put("goal", "summary");
    request.put("options", Options.of(root, Collections.emptyMap()));
    request.put("commands", Commands.forBuild(root));
    request.put("module", module(root));
    return request;
  }

  private Tests tests() {
    Test test = testTask();
    return test == null || whyNone() != null
        ? null
        : new Tests(project, test, unsearchedTasks(test));
  }

  /** Returns null unless a condition of the build's own keeps the tests from running. */
  @SuppressWarnings("unchecked")
  private String whyNone() {
    Test test = testTask();
    Spec<Task> condition = (Spec<Task>) Getters.read(test, "getOnlyIf");
    return condition == null || condition.isSatisfiedBy(test)
        ? null
        : "No tests to run: the onlyIf of " + test.getPath() + " skips them.";
  }

  /** The other targets or variants of a project that has no usual test task. */
  private List<String> unsearchedTasks(Test test) {
    List<String> others = new ArrayList<>(project.getTasks().withType(Test.class).getNames());
    others.removeIf(
        name ->
            name.equals(test.getName())
                || test.getName().equals("test")
                || options().containsKey("testTask"));
    return others;
  }

  /** In Android and Kotlin Multiplatform, {@code test} is absent or only gathers other tasks. */
  private String usualTaskName() {
    Set<String> names = project.getTasks().withType(Test.class).getNames();
    return Stream.of("test", "jvmTest", "testDebugUnitTest", "test.*DebugUnitTest", ".*")
        .flatMap(wanted -> names.stream().filter(name -> name.matches(wanted)))
        .findFirst()
        .orElse("test");
  }

  /** Known here, and not only to the engine, so that a skipped goal compiles nothing. */
  private boolean skipped() {
    String skip = options().getOrDefault("skip", "false").trim();
    return skip.isEmpty() || Boolean.parseBoolean(skip);
  }

  private Map<String, String> options() {
    return Options.of(project, task.getFlags().get());
  }

  /** Returns null if there is nothing to do in this project. Some project must have the task. */
  private Test testTask() {
    if (skipped()) {
      return null;
    }
    String name = options().getOrDefault("testTask", usualTaskName());
    Test test = project.getTasks().withType(Test.class).findByName(name);
    if (test != null) {
      return test.getEnabled() ? test : null;
    }
    Set<String> known =
        project.getRootProject().getAllprojects().stream()
            .flatMap(other -> other.getTasks().withType(Test.class).getNames().stream())
            .collect(toCollection(TreeSet::new));
    if (known.isEmpty() || known.contains(name) || !options().containsKey("testTask")) {
      return null;
    }
    throw new GradleException(
        "No project has a Test task named '"
            + name
            + "'. Set flaky.testTask to one of: "
            + String.join(", ", known)
            + ".");
  }

  private static Map<String, Object> module(Project project) {
    Map<String, Object> module = new HashMap<>();
    module.put(
        "name", project.getParent() == null ? project.getName() : project.getPath().substring(1));
    module.put("base_dir", project.getProjectDir());
    module.put("root_dir", project.getRootDir());
    module.put("build_dir", project.getLayout().getBuildDirectory().get().getAsFile());
    return module;
  }
}
