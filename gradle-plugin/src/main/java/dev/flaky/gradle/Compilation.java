package dev.flaky.gradle;

import java.io.File;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.Directory;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.SourceSet;
import org.gradle.api.tasks.SourceSetContainer;
import org.gradle.api.tasks.compile.CompileOptions;
import org.gradle.api.tasks.compile.JavaCompile;
import org.gradle.api.tasks.testing.Test;

/** How the classes of a test task are compiled, so that a patch can be compiled the same way. */
final class Compilation {
  private final Map<String, Object> settings = new HashMap<>();
  private final List<String> options = new ArrayList<>();
  private final ConfigurableFileCollection classpath;
  private final ConfigurableFileCollection processors;
  private final ConfigurableFileCollection testRoots;
  private final ConfigurableFileCollection mainRoots;
  private KotlinCompilation kotlin;

  Compilation(Project project, Test test) {
    classpath = project.files(test.getTestClassesDirs());
    processors = project.files();
    testRoots = project.files();
    mainRoots = project.files();
    settings.put("javac", test.getJavaLauncher().get().getExecutablePath().getAsFile());
    SourceSetContainer sourceSets = project.getExtensions().findByType(SourceSetContainer.class);
    for (SourceSet set : sourceSets == null ? Collections.<SourceSet>emptySet() : sourceSets) {
      if (feeds(set, test)) {
        testRoots.from(roots(set));
      } else if (SourceSet.isMain(set)) {
        mainRoots.from(roots(set));
      }
    }
    boolean hasJava = false;
    for (Task task : tasksBefore(test, new LinkedHashSet<>())) {
      boolean isKotlin = KotlinCompilation.isKotlin(task);
      if (!isKotlin && !(task instanceof JavaCompile)) {
        continue;
      }
      Directory output = (Directory) Getters.read(task, "getDestinationDirectory");
      boolean isOfTests = test.getTestClassesDirs().getFiles().contains(output.getAsFile());
      Object sources = Getters.read(task, isKotlin ? "getSources" : "getSource");
      (isOfTests ? testRoots : mainRoots)
          .from(conventionalRoots(project, (FileCollection) sources));
      if (isOfTests && isKotlin) {
        kotlin = new KotlinCompilation(project, task);
        classpath.from(Getters.read(task, "getLibraries"));
      } else if (isOfTests && !hasJava) {
        hasJava = true;
        read((JavaCompile) task);
      }
    }
  }

  /** Those of the same project. */
  private static Set<Task> tasksBefore(Task task, Set<Task> found) {
    for (Task earlier : task.getTaskDependencies().getDependencies(task)) {
      if (earlier.getProject().equals(task.getProject()) && found.add(earlier)) {
        tasksBefore(earlier, found);
      }
    }
    return found;
  }

  /**
   * Android and Kotlin Multiplatform have source sets of their own, in {@code src/SET/LANGUAGE}.
   */
  private static Set<File> conventionalRoots(Project project, FileCollection sources) {
    Path src = project.file("src").toPath();
    Set<File> roots = new LinkedHashSet<>();
    for (File source : sources) {
      if (source.toPath().startsWith(src) && src.relativize(source.toPath()).getNameCount() > 2) {
        Path root = src.relativize(source.toPath()).subpath(0, 2);
        if (root.endsWith("java") || root.endsWith("kotlin")) {
          roots.add(src.resolve(root).toFile());
        }
      }
    }
    return roots;
  }

  private static boolean feeds(SourceSet set, Test test) {
    return !Collections.disjoint(
        set.getOutput().getClassesDirs().getFiles(), test.getTestClassesDirs().getFiles());
  }

  /** The folders of every language, since a diagnosis quotes sources that we cannot patch. */
  private static List<File> roots(SourceSet set) {
    List<File> roots = new ArrayList<>(set.getAllSource().getSrcDirs());
    roots.removeAll(set.getResources().getSrcDirs());
    set.getJava().getSrcDirs().stream().filter(root -> !roots.contains(root)).forEach(roots::add);
    return roots;
  }

  private void read(JavaCompile compile) {
    CompileOptions build = compile.getOptions();
    String encoding = build.getEncoding();
    settings.put("javac", compile.getJavaCompiler().get().getExecutablePath().getAsFile());
    settings.put("encoding", encoding == null ? Charset.defaultCharset().name() : encoding);
    options.addAll(build.getAllCompilerArgs());
    if (build.getRelease().isPresent()) {
      Collections.addAll(options, "--release", build.getRelease().get().toString());
    } else if (options.stream().noneMatch(option -> option.startsWith("--release"))) {
      Collections.addAll(
          options,
          "-source",
          compile.getSourceCompatibility(),
          "-target",
          compile.getTargetCompatibility());
    }
    if (build.isDebug()) {
      options.add("-g");
    }
    classpath.from(compile.getClasspath());
    if (build.getAnnotationProcessorPath() != null) {
      processors.from(build.getAnnotationProcessorPath());
    }
  }

  boolean hasSources() {
    return !testRoots.getAsFileTree().isEmpty();
  }

  Map<String, Object> resolve() {
    List<String> arguments = new ArrayList<>(options);
    // Unlike javac, Gradle never takes processors from the classpath.
    if (processors.isEmpty()) {
      arguments.add("-proc:none");
    } else {
      Collections.addAll(arguments, "-processorpath", processors.getAsPath());
    }
    Map<String, Object> compiler = new HashMap<>(settings);
    compiler.put("options", arguments);
    compiler.put("classpath", classpath.getFiles());
    compiler.put("test_source_roots", testRoots.getFiles());
    compiler.put("main_source_roots", mainRoots.getFiles());
    if (kotlin != null) {
      compiler.put("kotlin", kotlin.resolve());
    }
    return compiler;
  }
}
