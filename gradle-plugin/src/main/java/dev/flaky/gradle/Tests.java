package dev.flaky.gradle;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.gradle.api.Describable;
import org.gradle.api.Project;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.testing.Test;

/** A copy of a test task's settings. Its files are listed only once they have been built. */
public final class Tests {
  private final Map<String, Object> settings = new HashMap<>();
  private final List<String> warnings = new ArrayList<>();
  private final FileCollection classpath;
  private final FileCollection classFolders;
  private final boolean infersModulePath;
  private final boolean hasDefinitions;
  private final Environment environment;
  private final Selection selection;
  private final Compilation compilation;

  Tests(Project project, Test test, List<String> unsearchedTasks) {
    Framework framework = new Framework(test, warnings);
    if (!unsearchedTasks.isEmpty()) {
      warnings.add(
          "Searching "
              + test.getPath()
              + ". For "
              + String.join(" or ", unsearchedTasks)
              + ", set flaky.testTask.");
    }
    JvmArguments arguments = new JvmArguments(project, test);
    settings.put("id", test.getName());
    settings.put("java", test.getJavaLauncher().get().getExecutablePath().getAsFile());
    settings.put("jvm_args", arguments.all());
    settings.put("ambient_properties", arguments.ambientProperties());
    settings.put("working_dir", test.getWorkingDir());
    settings.put("frameworks", Collections.singletonList(framework.name()));
    settings.put("framework_settings", framework.settings());
    settings.put("class_order", "filesystem");
    settings.put("fork_every", test.getForkEvery());
    if (test.getMaxParallelForks() > 1) {
      settings.put("parallel_forks", "maxParallelForks=" + test.getMaxParallelForks());
    }
    settings.put(
        "reports_dir", test.getReports().getJunitXml().getOutputLocation().get().getAsFile());
    classpath = test.getClasspath().plus(PlatformLauncher.missingFrom(project, test));
    classFolders = test.getTestClassesDirs();
    hasDefinitions =
        framework.settings().stream().anyMatch(pair -> pair.get(0).equals("definitions"));
    infersModulePath = test.getModularity().getInferModulePath().get();
    environment = new Environment(test);
    selection = new Selection(test);
    compilation = new Compilation(project, test);
    if (hasOwnFirstAction(test)) {
      warnings.add(
          "The doFirst actions of "
              + test.getPath()
              + " do not run for flaky. If the tests need them, move their settings to the task itself, and their work to a task that it depends on.");
    }
  }

  /** JaCoCo adds one of its own, which only deletes old coverage data. */
  private static boolean hasOwnFirstAction(Test test) {
    long actions =
        test.getActions().stream()
            .filter(
                action ->
                    action instanceof Describable
                        && ((Describable) action).getDisplayName().contains("doFirst"))
            .count();
    return actions > (test.getExtensions().findByName("jacoco") == null ? 0 : 1);
  }

  /** Sources count too, for the goals that compile nothing. */
  boolean exist() {
    return hasDefinitions || !classFolders.getAsFileTree().isEmpty() || compilation.hasSources();
  }

  Map<String, Object> execution() {
    Map<String, Object> execution = new HashMap<>(settings);
    execution.put("environment", environment.resolve());
    execution.put("classpath", classpath.getFiles());
    execution.put("test_classes", classFolders.getFiles());
    execution.put("use_module_path", infersModulePath && isModule());
    execution.put("selection", selection.resolve());
    return execution;
  }

  /** Gradle leaves tests on the classpath unless they have a descriptor of their own. */
  private boolean isModule() {
    return classFolders.getFiles().stream()
        .anyMatch(folder -> new File(folder, "module-info.class").isFile());
  }

  Map<String, Object> compiler() {
    return compilation.resolve();
  }

  List<String> warnings() {
    return warnings;
  }
}
