package dev.flaky.maven.settings;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** How the module compiles its tests, so that the engine can compile a patched one alone. */
final class Javac {
  private final MavenProject project;
  private final Settings settings;
  private final Set<String> warnings;

  /** Without {@code settings}, takes the compiler's defaults. */
  Javac(MavenProject project, Settings settings, Set<String> warnings) {
    this.project = project;
    this.settings =
        settings == null
            ? new Settings(new Xpp3Dom("none"), text -> text, project.getBasedir(), "0")
            : settings;
    this.warnings = warnings;
  }

  static Map<String, Object> sourceRoots(MavenProject project) {
    Map<String, Object> compiler = new LinkedHashMap<>();
    compiler.put("test_source_roots", project.getTestCompileSourceRoots());
    compiler.put("main_source_roots", project.getCompileSourceRoots());
    return compiler;
  }

  /** Returns the request's {@code compiler}. */
  Map<String, Object> describe(Dependencies dependencies, Jdks jdks) {
    File chosen =
        jdks.chosen("javac", settings, settings.isTrue("fork") ? settings.text("executable") : "");
    boolean hasRelease =
        chosen != null || !System.getProperty("java.specification.version").equals("1.8");
    List<String> options = options(hasRelease);
    List<Artifact> processors =
        dependencies.resolve(
            project, Dependencies.listed(settings, "annotationProcessorPaths", project));
    if (!processors.isEmpty()) {
      options.add("-processorpath");
      options.add(
          processors.stream()
              .map(jar -> jar.getFile().getPath())
              .collect(Collectors.joining(File.pathSeparator)));
    }
    if (chosen == null && !settings.isTrue("fork")) {
      // Compiler plugins that run inside Maven rely on what .mvn/jvm.config opens for them.
      for (String flag : ManagementFactory.getRuntimeMXBean().getInputArguments()) {
        if (flag.matches("--add-(exports|opens)=jdk\\.compiler/.*")) {
          options.add("-J" + flag);
        }
      }
    }

    List<File> classpath = new ArrayList<>();
    classpath.add(new File(project.getBuild().getTestOutputDirectory()));
    classpath.add(new File(project.getBuild().getOutputDirectory()));
    dependencies.ofTests(project).forEach(artifact -> classpath.add(artifact.getFile()));

    Map<String, Object> compiler = sourceRoots(project);
    compiler.put("javac", chosen == null ? Jdks.ofMaven("javac") : chosen);
    compiler.put("options", options);
    compiler.put("classpath", classpath);
    compiler.put(
        "encoding",
        settings.text("encoding").isEmpty()
            ? Charset.defaultCharset().name()
            : settings.text("encoding"));
    return compiler;
  }

  List<String> options(boolean hasRelease) {
    List<String> options = new ArrayList<>();
    String release = settings.firstText("testRelease", "release");
    if (hasRelease && !release.isEmpty()) {
      add(options, "--release", release);
    } else {
      add(options, "-source", settings.firstText("testSource", "source"));
      add(options, "-target", settings.firstText("testTarget", "target"));
    }
    addIf(options, "-g", !settings.isFalse("debug"));
    addIf(options, "-parameters", settings.isTrue("parameters"));
    addIf(options, "--enable-preview", settings.isTrue("enablePreview"));
    addIf(options, "-proc:" + settings.text("proc"), !settings.text("proc").isEmpty());
    add(options, "-processor", String.join(",", settings.list("annotationProcessors")));
    String compilerId = settings.text("compilerId");
    if (compilerId.isEmpty() || compilerId.equals("javac")) {
      addIf(options, "-Werror", settings.isTrue("failOnWarning"));
      options.addAll(freeArguments());
    } else {
      warnings.add(
          "flaky does not honour compilerId="
              + compilerId
              + ": patches are compiled with javac, without compilerArgs.");
    }
    return options;
  }

  private List<String> freeArguments() {
    List<String> arguments = new ArrayList<>();
    Map<String, String> ofTests = settings.map("testCompilerArguments");
    (ofTests.isEmpty() ? settings.map("compilerArguments") : ofTests)
        .forEach(
            (name, value) -> {
              String flag = name.startsWith("-") ? name : "-" + name;
              if (value.isEmpty()) {
                arguments.add(flag);
              } else if (flag.startsWith("-A")) {
                arguments.add(flag + "=" + value);
              } else {
                add(arguments, flag, value);
              }
            });
    String single = settings.firstText("testCompilerArgument", "compilerArgument");
    addIf(arguments, single, !single.isEmpty());
    arguments.addAll(settings.list("compilerArgs"));
    return arguments;
  }

  private static void add(List<String> options, String flag, String value) {
    if (!value.isEmpty()) {
      Collections.addAll(options, flag, value);
    }
  }

  private static void addIf(List<String> options, String flag, boolean wanted) {
    if (wanted) {
      options.add(flag);
    }
  }
}
