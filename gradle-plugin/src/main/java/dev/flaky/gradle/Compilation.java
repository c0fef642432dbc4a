package dev.flaky.gradle;

import static java.util.stream.Collectors.toList;

import java.io.File;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.gradle.api.Project;
import org.gradle.api.file.ConfigurableFileCollection;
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

  Compilation(Project project, Test test) {
    classpath = project.files(test.getTestClassesDirs());
    processors = project.files();
    testRoots = project.files();
    SourceSetContainer sourceSets = project.getExtensions().findByType(SourceSetContainer.class);
    if (sourceSets == null) {
      return;
    }
    List<SourceSet> tested = sourceSets.stream().filter(set -> feeds(set, test)).collect(toList());
    tested.forEach(set -> testRoots.from(roots(set)));
    SourceSet main = sourceSets.findByName(SourceSet.MAIN_SOURCE_SET_NAME);
    if (main != null) {
      settings.put("main_source_roots", roots(main));
    }
    if (!tested.isEmpty()) {
      String name = tested.get(0).getCompileJavaTaskName();
      read(project.getTasks().named(name, JavaCompile.class).get());
    }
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
    return compiler;
  }
}
