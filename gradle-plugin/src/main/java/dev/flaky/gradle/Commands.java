package dev.flaky.gradle;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.gradle.StartParameter;
import org.gradle.api.Project;
import org.gradle.api.invocation.Gradle;

/** How to spell a command that reaches this project the way the user just did. */
final class Commands {
  private static final String TASK = "flaky{Goal}";

  /** Without these, a pasted command would be about other tests, or would not start. */
  private static final String[] REPEATED_OPTIONS = {"testTask", "library", "exclude", "timeout"};

  private static final Pattern OF_TOOLS =
      Pattern.compile("(org\\.gradle|idea|android\\.injected)\\.");

  /** Gradle's client adds these to every build, as if they had been typed. */
  private static final Pattern OF_THE_MACHINE =
      Pattern.compile("file\\.encoding|user\\.(language|country|variant)");

  private Commands() {}

  static Map<String, Object> forProject(Project project, Map<String, String> flags) {
    boolean alone = project.getRootProject().getSubprojects().isEmpty();
    return spell(project, alone ? TASK : project.absoluteProjectPath(TASK), flags);
  }

  static Map<String, Object> forBuild(Project root) {
    return spell(root, TASK, Collections.emptyMap());
  }

  private static Map<String, Object> spell(
      Project project, String task, Map<String, String> flags) {
    Map<String, String> typedOptions = Options.fromCommandLine(project, flags);
    StartParameter start = project.getGradle().getStartParameter();
    List<String> words = new ArrayList<>();
    words.add(launcher(project));
    if (start.getProjectDir() != null) {
      Collections.addAll(words, "-p", start.getProjectDir().getPath());
    }
    if (start.isOffline()) {
      words.add("--offline");
    }
    for (File script : start.getInitScripts()) {
      // An IDE adds temporary scripts of its own.
      if (!script.getName().startsWith("ij")) {
        Collections.addAll(words, "-I", script.getPath());
      }
    }
    words.add(task);
    List<String> properties = properties("-P", start.getProjectProperties());
    properties.addAll(properties("-D", start.getSystemPropertiesArgs()));
    String prefix = "-P" + Options.PREFIX;
    for (String name : REPEATED_OPTIONS) {
      if (typedOptions.containsKey(name)) {
        properties.add(prefix + name + "=" + typedOptions.get(name));
      }
    }
    Map<String, Object> commands = new HashMap<>();
    commands.put("template", words);
    commands.put("properties", properties);
    commands.put("option_prefix", prefix);
    return commands;
  }

  /** The user's own, which may decide what the build runs. The engine drops the secret ones. */
  private static List<String> properties(String flag, Map<String, String> given) {
    List<String> words = new ArrayList<>();
    new TreeMap<>(given)
        .forEach(
            (name, value) -> {
              boolean isOfATool =
                  name.startsWith(Options.PREFIX)
                      || OF_TOOLS.matcher(name).lookingAt()
                      || OF_THE_MACHINE.matcher(name).matches();
              if (!isOfATool) {
                words.add(flag + name + (value.isEmpty() ? "" : "=" + value));
              }
            });
    return words;
  }

  /** A Gradle that lives among the wrapper's downloads was started by the wrapper. */
  private static String launcher(Project project) {
    Gradle gradle = project.getGradle();
    File home = gradle.getGradleHomeDir();
    Path downloads = gradle.getGradleUserHomeDir().toPath().resolve("wrapper");
    File wrapper = new File(project.getRootDir(), "gradlew");
    if (home == null || !home.toPath().startsWith(downloads) || !wrapper.isFile()) {
      return "gradle";
    }
    StartParameter start = gradle.getStartParameter();
    boolean atTheRoot =
        start.getProjectDir() == null && start.getCurrentDir().equals(project.getRootDir());
    return atTheRoot ? "." + File.separator + wrapper.getName() : wrapper.getPath();
  }
}
