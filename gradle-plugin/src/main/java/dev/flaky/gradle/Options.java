package dev.flaky.gradle;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.gradle.api.Project;
import org.gradle.api.provider.Provider;

/** Gathers the options. From weakest to strongest: parents' blocks, the project's, -P, flags. */
final class Options {
  static final String PREFIX = "flaky.";

  private static final Map<String, Function<FlakyExtension, Provider<?>>> SETTINGS =
      new HashMap<>();

  static {
    // Generated from the engine's table of options, in native/engine/src/options.
    SETTINGS.put("kinds", FlakyExtension::getKinds);
    SETTINGS.put("seed", FlakyExtension::getSeed);
    SETTINGS.put("budget", FlakyExtension::getBudget);
    SETTINGS.put("thorough", FlakyExtension::getThorough);
    SETTINGS.put("forks", FlakyExtension::getForks);
    SETTINGS.put("tests", FlakyExtension::getTests);
    SETTINGS.put("exclude", FlakyExtension::getExclude);
    SETTINGS.put("timeout", FlakyExtension::getTimeout);
    SETTINGS.put("since", FlakyExtension::getSince);
    SETTINGS.put("shard", FlakyExtension::getShard);
    SETTINGS.put("reports", FlakyExtension::getReports);
    SETTINGS.put("log", FlakyExtension::getLog);
    SETTINGS.put("known", FlakyExtension::getKnown);
    SETTINGS.put("accept", FlakyExtension::getAccept);
    SETTINGS.put("history", FlakyExtension::getHistory);
    SETTINGS.put("apply", FlakyExtension::getApply);
    SETTINGS.put("debug", FlakyExtension::getDebug);
    SETTINGS.put("skip", FlakyExtension::getSkip);
    SETTINGS.put("testTask", FlakyExtension::getTestTask);
    SETTINGS.put("library", FlakyExtension::getLibrary);
    // End of the generated part.
  }

  private Options() {}

  static Map<String, String> of(Project project, Map<String, String> flags) {
    Map<String, String> options = fromScripts(project);
    options.putAll(fromCommandLine(project, flags));
    return options;
  }

  /** Also takes what {@code gradle.properties} sets. */
  static Map<String, String> fromCommandLine(Project project, Map<String, String> flags) {
    Map<String, String> options = new TreeMap<>();
    // The engine names a misspelt option, but a file may hold properties of the build's own, such
    // as flaky.version.
    Set<String> typed = project.getGradle().getStartParameter().getProjectProperties().keySet();
    project
        .getProviders()
        .gradlePropertiesPrefixedBy(PREFIX)
        .get()
        .forEach(
            (property, value) -> {
              String name = property.substring(PREFIX.length());
              if (SETTINGS.containsKey(name) || typed.contains(property)) {
                options.put(name, value);
              }
            });
    options.putAll(flags);
    return options;
  }

  private static Map<String, String> fromScripts(Project project) {
    Project parent = project.getParent();
    Map<String, String> options = parent == null ? new TreeMap<>() : fromScripts(parent);
    FlakyExtension extension = project.getExtensions().findByType(FlakyExtension.class);
    if (extension != null) {
      SETTINGS.forEach(
          (name, setting) -> {
            Object value = setting.apply(extension).getOrNull();
            if (value != null) {
              options.put(name, value.toString());
            }
          });
    }
    return options;
  }
}
