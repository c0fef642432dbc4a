package dev.flaky.maven.reactor;

import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeSet;
import org.apache.maven.execution.MavenExecutionRequest;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.apache.maven.project.MavenProject;

/**
 * Spells commands as the user invoked this build, so that they work when pasted into the same
 * shell.
 */
public final class Commands {
  private static final String OPTION_PREFIX = "flaky.";

  /** The options that say how tests can be run here, whatever the goal. */
  private static final List<String> LASTING_OPTIONS =
      Arrays.asList("flaky.exclude", "flaky.failsafe", "flaky.library", "flaky.timeout");

  private final MavenSession session;
  private final MavenExecutionRequest request;
  private final PluginDescriptor plugin;
  private final Path shellDir;

  /** Takes the build in which {@code goal} is running. */
  public Commands(MavenSession session, MojoExecution goal) {
    this.session = session;
    this.request = session.getRequest();
    this.plugin = goal.getMojoDescriptor().getPluginDescriptor();
    this.shellDir = Paths.get(session.getSystemProperties().getProperty("user.dir"));
  }

  /** Returns the request's {@code commands} for one module. */
  public Map<String, Object> forModule(MavenProject project) {
    List<String> selection = new ArrayList<>();
    if (session.getAllProjects().size() > 1) {
      long namesakes =
          session.getAllProjects().stream()
              .filter(p -> p.getArtifactId().equals(project.getArtifactId()))
              .count();
      Collections.addAll(
          selection,
          "-pl",
          (namesakes > 1 ? project.getGroupId() : "") + ":" + project.getArtifactId());
      if (session.getProjectDependencyGraph().getUpstreamProjects(project, true).stream()
          .anyMatch(p -> !isAncestor(p, project))) {
        selection.add("-am");
      }
    }
    return commands(selection);
  }

  /** Returns the request's {@code commands} for the modules that the user chose. */
  public Map<String, Object> forBuild() {
    List<String> chosen = new ArrayList<>(request.getSelectedProjects());
    request.getExcludedProjects().forEach(project -> chosen.add("!" + project));
    List<String> selection = new ArrayList<>();
    if (!chosen.isEmpty()) {
      Collections.addAll(selection, "-pl", String.join(",", chosen));
    }
    String make = request.getMakeBehavior();
    if (make != null && !make.equals(MavenExecutionRequest.REACTOR_MAKE_DOWNSTREAM)) {
      selection.add("-am");
    }
    if (make != null && !make.equals(MavenExecutionRequest.REACTOR_MAKE_UPSTREAM)) {
      selection.add("-amd");
    }
    return commands(selection);
  }

  private Map<String, Object> commands(List<String> selection) {
    List<String> words = new ArrayList<>(Arrays.asList(executable(), pluginName() + ":{goal}"));
    if (request.isOffline()) {
      words.add("-o");
    }
    Path userConfig = Paths.get(session.getSystemProperties().getProperty("user.home"), ".m2");
    addFile(words, "-f", request.getPom(), shellDir.resolve("pom.xml"));
    addFile(words, "-s", request.getUserSettingsFile(), userConfig.resolve("settings.xml"));
    addFile(words, "-t", request.getUserToolchainsFile(), userConfig.resolve("toolchains.xml"));
    words.addAll(selection);
    words.addAll(profiles());
    Map<String, Object> commands = new LinkedHashMap<>();
    commands.put("template", words);
    commands.put("properties", properties(session.getUserProperties()));
    commands.put("option_prefix", "-D" + OPTION_PREFIX);
    return commands;
  }

  private String executable() {
    Properties system = session.getSystemProperties();
    if (system.containsKey("mvnd.home")) {
      return "mvnd";
    }
    File wrapper = new File(request.getMultiModuleProjectDirectory(), "mvnw");
    if (wrapper.isFile()
        && system.getProperty("maven.home", "").contains("wrapper" + File.separator + "dists")) {
      String path = shown(wrapper.toPath());
      return path.contains(File.separator) ? path : "." + File.separator + path;
    }
    return "mvn";
  }

  /** The prefix resolves if the user just used it, or if the top pom declares the plugin. */
  private String pluginName() {
    for (String task : session.getGoals()) {
      if (task.startsWith(plugin.getGoalPrefix() + ":")
          || task.startsWith(plugin.getPluginLookupKey() + ":")) {
        return task.substring(0, task.lastIndexOf(':'));
      }
    }
    boolean declared = session.getTopLevelProject().getPlugin(plugin.getPluginLookupKey()) != null;
    return declared ? plugin.getGoalPrefix() : plugin.getId();
  }

  private void addFile(List<String> words, String flag, File file, Path usual) {
    if (file != null
        && file.exists()
        && !file.toPath().toAbsolutePath().normalize().equals(usual)) {
      Collections.addAll(words, flag, shown(file.toPath()));
    }
  }

  private String shown(Path file) {
    Path absolute = file.toAbsolutePath().normalize();
    return (absolute.startsWith(shellDir) ? shellDir.relativize(absolute) : absolute).toString();
  }

  private List<String> profiles() {
    List<String> profiles = new ArrayList<>(request.getActiveProfiles());
    // Those that the settings activate are mixed in. Naming them again is harmless but long.
    String typed = session.getSystemProperties().getProperty("sun.java.command", "");
    profiles.removeIf(
        id ->
            !typed.contains(id)
                && request.getProfiles().stream().anyMatch(p -> p.getId().equals(id)));
    request.getInactiveProfiles().forEach(profile -> profiles.add("!" + profile));
    return profiles.isEmpty()
        ? profiles
        : Collections.singletonList("-P" + String.join(",", profiles));
  }

  /** The engine leaves the secret ones out of what it prints. */
  static List<String> properties(Properties given) {
    List<String> words = new ArrayList<>();
    for (String name : new TreeSet<>(given.stringPropertyNames())) {
      String value = given.getProperty(name);
      if (!name.startsWith(OPTION_PREFIX) || LASTING_OPTIONS.contains(name)) {
        words.add("-D" + name + (value.equals("true") ? "" : "=" + value));
      }
    }
    return words;
  }

  private static boolean isAncestor(MavenProject other, MavenProject project) {
    return project.getParent() != null
        && (project.getParent().equals(other) || isAncestor(other, project.getParent()));
  }
}
