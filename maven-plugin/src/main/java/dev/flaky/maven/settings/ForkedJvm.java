package dev.flaky.maven.settings;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.cli.CommandLineUtils;

/** How an execution starts its JVM: the executable, flags, properties, environment and folder. */
final class ForkedJvm {
  private static final Pattern LATE_PROPERTY = Pattern.compile("@\\{([^}]+)\\}");
  private static final Pattern UNFILLED = Pattern.compile("[$@]\\{[^}]+\\}");

  private final Settings settings;
  private final Set<String> warnings;

  ForkedJvm(Settings settings, Set<String> warnings) {
    this.settings = settings;
    this.warnings = warnings;
  }

  /** Returns fields of the request's execution. */
  Map<String, Object> translate(
      MavenSession session, MavenProject project, Jdks jdks, List<File> classpath) {
    File chosenJava = jdks.chosen("java", settings, settings.text("jvm"));
    List<String> arguments = arguments(project.getProperties());
    Map<String, String> properties = systemProperties(session.getUserProperties());
    properties.put("basedir", project.getBasedir().getPath());
    properties.put("localRepository", session.getLocalRepository().getBasedir());
    properties.put(
        "surefire.test.class.path",
        classpath.stream().map(File::getPath).collect(Collectors.joining(File.pathSeparator)));
    File workingDir = settings.file("workingDirectory");

    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("java", chosenJava == null ? Jdks.ofMaven("java") : chosenJava);
    fields.put("jvm_args", arguments);
    fields.put("system_properties", properties);
    fields.put("environment", environment(System.getenv(), chosenJava));
    fields.put("pinned_variables", new ArrayList<>(settings.map("environmentVariables").keySet()));
    fields.put("working_dir", workingDir == null ? project.getBasedir() : workingDir);
    fields.put(
        "enable_assertions",
        !settings.isFalse("enableAssertions")
            && !arguments.contains("-da")
            && !arguments.contains("-disableassertions"));
    return fields;
  }

  List<String> arguments(Properties projectProperties) {
    StringBuffer line = new StringBuffer();
    Matcher late = LATE_PROPERTY.matcher(settings.text("argLine"));
    while (late.find()) {
      late.appendReplacement(
          line,
          Matcher.quoteReplacement(projectProperties.getProperty(late.group(1), late.group())));
    }
    List<String> arguments = new ArrayList<>();
    for (String argument : words(Settings.withForkNumber(late.appendTail(line).toString()))) {
      if (UNFILLED.matcher(argument).matches()) {
        warnings.add(
            "Nothing sets " + argument + " in Surefire's argLine, so flaky leaves it out.");
      } else {
        arguments.add(argument);
      }
    }
    return arguments;
  }

  /** Later sources win, as in Surefire. */
  Map<String, String> systemProperties(Properties commandLine) {
    Map<String, String> properties = new TreeMap<>(settings.map("systemProperties"));
    File file = settings.file("systemPropertiesFile");
    if (file != null) {
      Properties fromFile = new Properties();
      try (InputStream in = Files.newInputStream(file.toPath())) {
        fromFile.load(in);
      } catch (IOException | IllegalArgumentException e) {
        warnings.add(
            "Surefire's systemPropertiesFile "
                + file
                + " cannot be read, so the tests run without it.");
      }
      fromFile.forEach(
          (name, value) -> properties.put((String) name, Settings.withForkNumber((String) value)));
    }
    properties.putAll(settings.map("systemPropertyVariables"));
    if (!settings.isFalse("promoteUserPropertiesToSystemProperties")) {
      for (String name : commandLine.stringPropertyNames()) {
        if (!name.startsWith("flaky.")) {
          properties.put(name, Settings.withForkNumber(commandLine.getProperty(name)));
        }
      }
    }
    return properties;
  }

  Map<String, String> environment(Map<String, String> inherited, File chosenJava) {
    Map<String, String> environment = new TreeMap<>(inherited);
    environment.keySet().removeAll(settings.list("excludedEnvironmentVariables"));
    File bin = chosenJava == null ? null : chosenJava.getParentFile();
    if (bin != null && bin.getName().equals("bin") && settings.since("3.0.0-M5")) {
      environment.put("JAVA_HOME", bin.getParent());
    }
    environment.putAll(settings.map("environmentVariables"));
    return environment;
  }

  /** Splits a command line as Maven's plugins do. */
  static List<String> words(String line) {
    try {
      return Arrays.asList(CommandLineUtils.translateCommandline(line.replaceAll("\\s", " ")));
    } catch (Exception e) {
      // The line itself may hold a secret.
      throw new BadSetting(
          "An argument line in the pom, such as argLine, has a quote without its partner. Close it.");
    }
  }
}
