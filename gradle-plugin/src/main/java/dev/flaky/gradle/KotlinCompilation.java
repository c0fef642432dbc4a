package dev.flaky.gradle;

import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.file.FileCollection;

/** The settings of the task that compiles Kotlin tests. Its plugin is not among our classes. */
final class KotlinCompilation {
  private final List<String> options = new ArrayList<>();
  private final FileCollection compiler;
  private final FileCollection plugins;

  KotlinCompilation(Project project, Task compile) {
    Object jars = project.getConfigurations().findByName("kotlinCompilerClasspath");
    compiler = jars == null ? project.files() : project.files(jars);
    plugins = project.files(Getters.read(compile, "getPluginClasspath"));
    Object build = Getters.read(compile, "getCompilerOptions");
    Object moduleName = Getters.read(build, "getModuleName");
    add("-module-name", moduleName == null ? Getters.read(compile, "getModuleName") : moduleName);
    add("-jvm-target", Getters.read(build, "getJvmTarget", "getTarget"));
    add("-language-version", Getters.read(build, "getLanguageVersion", "getVersion"));
    add("-api-version", Getters.read(build, "getApiVersion", "getVersion"));
    each(Getters.read(build, "getOptIn")).forEach(marker -> add("-opt-in", marker));
    each(Getters.read(build, "getFreeCompilerArgs")).forEach(word -> options.add(word.toString()));
    addIf("-java-parameters", Getters.read(build, "getJavaParameters"));
    addIf("-Werror", Getters.read(build, "getAllWarningsAsErrors"));
    for (Object ofAPlugin : each(Getters.read(compile, "getPluginOptions"))) {
      each(Getters.read(ofAPlugin, "getArguments")).forEach(option -> add("-P", option));
    }
  }

  static boolean isKotlin(Task task) {
    return task.getClass().getName().startsWith("org.jetbrains.kotlin.gradle.tasks.KotlinCompile");
  }

  Map<String, Object> resolve() {
    List<String> arguments = new ArrayList<>(options);
    for (File jar : plugins) {
      arguments.add("-Xplugin=" + jar);
    }
    Map<String, Object> kotlin = new HashMap<>();
    kotlin.put("jars", compiler.getFiles());
    kotlin.put("options", arguments);
    return kotlin;
  }

  private static Iterable<?> each(Object values) {
    return values == null ? Collections.emptyList() : (Iterable<?>) values;
  }

  private void add(String flag, Object value) {
    if (value != null) {
      Collections.addAll(options, flag, value.toString());
    }
  }

  private void addIf(String flag, Object isOn) {
    if (Boolean.TRUE.equals(isOn)) {
      options.add(flag);
    }
  }
}
