package dev.flaky.gradle;

import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.provider.Provider;
import org.gradle.api.tasks.TaskContainer;
import org.gradle.api.tasks.testing.Test;
import org.gradle.util.GradleVersion;

/** Adds the {@code flaky} block and a task for each goal to a project and to its subprojects. */
public final class FlakyPlugin implements Plugin<Project> {
  private static final String EXTENSION = "flaky";
  private static final String SUMMARY_TASK = "flakySummary";

  @Override
  public void apply(Project project) {
    // The init script and the build may each bring a copy of this class.
    if (project.getExtensions().findByName(EXTENSION) != null) {
      return;
    }
    if (project.getParent() == null
        && GradleVersion.current().compareTo(GradleVersion.version("8.0")) < 0) {
      project
          .getLogger()
          .warn("This Gradle is older than 8, the oldest that flaky supports. Trying anyway.");
    }
    project.getExtensions().create(EXTENSION, FlakyExtension.class);
    Provider<Visits> visits = Visits.register(project.getGradle());
    Object summary = summaryTask(project.getRootProject(), visits);
    for (Goal goal : Goal.values()) {
      addTask(project, goal, visits, summary);
    }
    project.getSubprojects().forEach(child -> child.getPluginManager().apply(FlakyPlugin.class));
  }

  private static void addTask(Project project, Goal goal, Provider<Visits> visits, Object summary) {
    TaskContainer tasks = project.getTasks();
    tasks.register(
        goal.taskName(),
        GoalTask.class,
        task -> {
          task.setGroup("flaky");
          task.setDescription(goal.description);
          task.usesService(visits);
          task.getVisits().set(visits);
          task.finalizedBy(summary);
          // Their reports are our input, and their JVMs would disturb ours.
          task.mustRunAfter(tasks.withType(Test.class));
          for (Goal earlier : Goal.values()) {
            if (earlier.compareTo(goal) < 0) {
              task.mustRunAfter(earlier.taskName());
            }
          }
          new Translation(project, goal, task).wire();
        });
  }

  private static Object summaryTask(Project root, Provider<Visits> visits) {
    TaskContainer tasks = root.getTasks();
    if (tasks.getNames().contains(SUMMARY_TASK)) {
      return tasks.named(SUMMARY_TASK);
    }
    return tasks.register(
        SUMMARY_TASK,
        SummaryTask.class,
        task -> {
          task.setDescription("Closes a run of flaky over several projects. It runs by itself.");
          task.onlyIf("several projects wrote a report", FlakyPlugin::hasSeveralModules);
          task.usesService(visits);
          task.getVisits().set(visits);
          task.getRequest().set(root.provider(() -> Translation.summaryRequest(root)));
        });
  }

  private static boolean hasSeveralModules(Task summary) {
    return ((SummaryTask) summary).modules().size() > 1;
  }
}
