package dev.flaky.maven.settings;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.MavenProject;

/** How the module compiles its Kotlin tests, so that the engine can compile a patched one alone. */
final class Kotlinc {
  private static final String ALL_OPEN = "plugin:org.jetbrains.kotlin.allopen:";
  private static final String NO_ARG = "plugin:org.jetbrains.kotlin.noarg:";

  private Kotlinc() {}

  /** The plugin need not tell the project of these. */
  static List<String> sourceRoots(Settings settings) {
    return settings.list("sourceDirs").stream()
        .map(folder -> settings.resolve(folder).getPath())
        .collect(Collectors.toList());
  }

  /** Returns the {@code kotlin} of the request's compiler. */
  static Map<String, Object> describe(
      MavenProject project, Plugin plugin, Settings settings, Dependencies dependencies) {
    // The compiler finds its own plugins among these.
    List<Dependency> wanted = new ArrayList<>(plugin.getDependencies());
    wanted.add(0, Dependencies.named(plugin.getKey(), plugin.getVersion()));
    List<File> jars =
        dependencies.resolve(project, wanted).stream()
            .map(Artifact::getFile)
            .collect(Collectors.toList());
    Map<String, Object> kotlin = new LinkedHashMap<>();
    kotlin.put("jars", jars);
    kotlin.put("options", options(settings));
    return kotlin;
  }

  private static List<String> options(Settings settings) {
    List<String> options = new ArrayList<>(settings.list("args"));
    add(options, "-module-name", settings.firstText("testModuleName", "moduleName"));
    add(options, "-jvm-target", settings.text("jvmTarget"));
    add(options, "-jdk-home", settings.text("jdkHome"));
    add(options, "-language-version", settings.text("languageVersion"));
    add(options, "-api-version", settings.text("apiVersion"));
    if (settings.isTrue("javaParameters")) {
      options.add("-java-parameters");
    }
    for (String name : settings.list("compilerPlugins")) {
      add(options, "-P", name.equals("spring") ? ALL_OPEN + "preset=spring" : "");
      add(options, "-P", name.equals("jpa") ? NO_ARG + "preset=jpa" : "");
    }
    for (String option : settings.list("pluginOptions")) {
      String spelt = option.replaceFirst("^all-open:", ALL_OPEN).replaceFirst("^no-arg:", NO_ARG);
      add(options, "-P", spelt.equals(option) ? "" : spelt);
    }
    return options;
  }

  private static void add(List<String> options, String flag, String value) {
    if (!value.isEmpty()) {
      Collections.addAll(options, flag, value);
    }
  }
}
