package dev.flaky.maven.settings;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TreeSet;

/** Tags, engines, listeners and suite files, under the names in {@code docs/runner-protocol.md}. */
final class FrameworkSettings {
  private final Settings settings;
  private final List<String> frameworks;
  private final Set<String> warnings;
  private final List<List<String>> pairs = new ArrayList<>();

  FrameworkSettings(Settings settings, List<String> frameworks, Set<String> warnings) {
    this.settings = settings;
    this.frameworks = frameworks;
    this.warnings = warnings;
  }

  List<List<String>> translate() {
    addAll("includeTags", Settings.commaSeparated(settings.text("groups")));
    addAll("excludeTags", Settings.commaSeparated(settings.text("excludedGroups")));
    addAll("includeEngine", settings.list("includeJUnit5Engines"));
    addAll("excludeEngine", settings.list("excludeJUnit5Engines"));
    List<String> suiteFiles = settings.list("suiteXmlFiles");
    if (Frameworks.onlyHasPlatformProvider(settings)) {
      refuse(suiteFiles);
      addOrderByName();
    }
    if (frameworks.contains(Frameworks.TESTNG) && settings.text("test").isEmpty()) {
      suiteFiles.forEach(file -> add("suiteFile", settings.resolve(file).getPath()));
    }
    if (!settings.text("objectFactory").isEmpty()) {
      add("testng.objectfactory", settings.text("objectFactory"));
    }
    if (Parallelism.hasThreads(settings, frameworks)) {
      add("parallel", settings.text("parallel"));
      add("testng.parallel", settings.text("parallel"));
      addAll("testng.threadcount", Settings.commaSeparated(settings.text("threadCount")));
    }
    settings.map("properties").forEach(this::addProperty);
    return pairs;
  }

  private void refuse(List<String> suiteFiles) {
    if (!suiteFiles.isEmpty()) {
      throw new BadSetting(
          "Surefire "
              + settings.version()
              + " fails a build that sets suiteXmlFiles. Choose the tests with groups or includes.");
    }
  }

  /** Such a Surefire sorts Jupiter's methods and nested classes too. */
  private void addOrderByName() {
    String order = settings.text("runOrder").toLowerCase(Locale.ROOT);
    if (order.endsWith("alphabetical")) {
      add("platform.dev.flaky.orderByName", order);
    }
  }

  private void addProperty(String name, String value) {
    if (name.equals("configurationParameters")) {
      addPlatformParameters(value);
    } else if (name.equals("listener")
        || name.equals("includeTags")
        || name.equals("excludeTags")) {
      addAll(name, Settings.commaSeparated(value));
    } else if (name.equals("junit")
        || name.equals("reporter")
        || name.equals("surefire.testng.verbose")) {
      // The first is part of the choice of frameworks, and the others only shape reports.
      return;
    } else if (frameworks.contains(Frameworks.TESTNG)) {
      add("testng." + name, value);
    } else {
      warnings.add(
          "flaky does not honour the provider property " + name + " in Surefire's <properties>.");
    }
  }

  private void addPlatformParameters(String text) {
    Properties parameters = new Properties();
    try {
      parameters.load(new StringReader(text));
    } catch (IOException | IllegalArgumentException e) {
      throw new BadSetting(
          "Surefire's configurationParameters are not in the syntax of a properties file. Correct them.",
          e);
    }
    for (String name : new TreeSet<>(parameters.stringPropertyNames())) {
      add("platform." + name, parameters.getProperty(name));
    }
  }

  private void addAll(String key, List<String> values) {
    values.forEach(value -> add(key, value));
  }

  private void add(String key, String value) {
    pairs.add(Arrays.asList(key, value));
  }
}
