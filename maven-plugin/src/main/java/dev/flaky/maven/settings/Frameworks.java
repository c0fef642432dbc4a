package dev.flaky.maven.settings;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.model.Dependency;

/**
 * The frameworks that Surefire's choice of provider would run, and the jars that it would add for
 * them.
 */
final class Frameworks {
  static final String PLATFORM = "platform";
  static final String JUNIT4 = "junit4";
  static final String JUNIT3 = "junit3";
  static final String TESTNG = "testng";

  private static final String COMMONS = "org.junit.platform:junit-platform-commons";
  private static final String ENGINE = "org.junit.platform:junit-platform-engine";
  private static final String LAUNCHER = "org.junit.platform:junit-platform-launcher";
  private static final String JUPITER_API = "org.junit.jupiter:junit-jupiter-api";
  private static final String JUPITER = "org.junit.jupiter:junit-jupiter-engine";
  private static final String VINTAGE = "org.junit.vintage:junit-vintage-engine";

  private final Settings settings;
  private final Map<String, String> versions = new HashMap<>();
  private final List<Dependency> pluginEngines = new ArrayList<>();
  private final Set<String> names = new LinkedHashSet<>();
  private final String junit;
  private final String testng;

  Frameworks(
      Settings settings,
      List<Artifact> artifacts,
      List<Dependency> pluginDependencies,
      Set<String> warnings) {
    this.settings = settings;
    artifacts.forEach(
        artifact -> versions.put(Dependencies.key(artifact), artifact.getBaseVersion()));
    junit =
        versions.getOrDefault(settings.text("junitArtifactName"), versions.get("junit:junit-dep"));
    testng = versions.get(settings.text("testNGArtifactName"));
    pluginDependencies.forEach(this::addDeclared);
    if (names.isEmpty()) {
      detect();
    }
    if (versions.containsKey(JUPITER_API)
        && !names.contains(PLATFORM)
        && !settings.since("3.0.0-M4")) {
      warnings.add(
          "Surefire "
              + settings.version()
              + ", as set up here, runs no Jupiter tests, so flaky runs none. Surefire 3 would run them.");
    } else if (names.isEmpty()) {
      warnings.add("The tests depend on neither JUnit nor TestNG, so flaky cannot run them.");
    }
  }

  List<String> names() {
    return new ArrayList<>(names);
  }

  List<Dependency> missingArtifacts() {
    List<Dependency> missing = new ArrayList<>();
    if (!names.contains(PLATFORM)) {
      return missing;
    }
    missing.addAll(pluginEngines);
    String jupiter = versions.get(JUPITER_API);
    boolean addsJupiter =
        pluginEngines.isEmpty()
            && jupiter != null
            && !versions.containsKey(JUPITER)
            && settings.since("3.0.0-M4");
    if (addsJupiter) {
      missing.add(Dependencies.named(JUPITER, jupiter));
    }
    if (junit != null
        && jupiter != null
        && !versions.containsKey(VINTAGE)
        && (addsJupiter || onlyHasPlatformProvider(settings))) {
      missing.add(Dependencies.named(VINTAGE, jupiter));
    }
    // An engine of the plugin may bring an older one than the launcher needs.
    if (!pluginEngines.isEmpty() && !versions.containsKey(ENGINE)) {
      missing.add(Dependencies.named(ENGINE, platformVersion()));
    }
    if (!versions.containsKey(LAUNCHER)) {
      missing.add(Dependencies.named(LAUNCHER, platformVersion()));
    }
    return missing;
  }

  /** Providers among the plugin's own dependencies all run, and switch detection off. */
  private void addDeclared(Dependency dependency) {
    String artifact = dependency.getArtifactId();
    if (artifact.equals("surefire-junit-platform")
        || artifact.equals("junit-platform-surefire-provider")) {
      names.add(PLATFORM);
    } else if (artifact.equals("surefire-junit4") || artifact.equals("surefire-junit47")) {
      addJunit();
    } else if (artifact.equals("surefire-junit3") && junit != null) {
      names.add(JUNIT3);
    } else if (artifact.equals("surefire-testng") && testng != null) {
      names.add(TESTNG);
    } else if (artifact.endsWith("-engine") || artifact.equals("junit-jupiter")) {
      pluginEngines.add(dependency);
    }
  }

  private void detect() {
    if (usesPlatform()) {
      names.add(PLATFORM);
      if (testng != null
          && onlyHasPlatformProvider(settings)
          && !versions.containsKey("org.junit.support:testng-engine")) {
        names.add(TESTNG);
      }
    } else if (testng != null) {
      names.add(TESTNG);
      // Until 7.10, TestNG ran JUnit's tests too.
      boolean runsJunit =
          !Settings.atLeast(testng, "7.10")
              && !"false".equals(settings.map("properties").get("junit"));
      if (runsJunit || onlyHasPlatformProvider(settings)) {
        addJunit();
      }
    } else {
      addJunit();
    }
  }

  private void addJunit() {
    if (junit != null) {
      names.add(Settings.atLeast(junit, "4.0") ? JUNIT4 : JUNIT3);
    }
  }

  private boolean usesPlatform() {
    boolean present =
        versions.containsKey(settings.since("3.0.0-M4") ? COMMONS : ENGINE)
            || !pluginEngines.isEmpty();
    boolean underJunit4 =
        versions.containsKey("org.junit.platform:junit-platform-runner")
            && settings.since("3.0.0-M5")
            && !onlyHasPlatformProvider(settings);
    return settings.since("2.22.0") && present && !underJunit4;
  }

  /** Such a Surefire adds an engine for each framework that it finds. */
  static boolean onlyHasPlatformProvider(Settings settings) {
    return settings.since("3.6.0-M1");
  }

  private String platformVersion() {
    String version = versions.getOrDefault(ENGINE, versions.get(COMMONS));
    if (version != null) {
      return version;
    }
    // Platform 1.x goes with Jupiter and Vintage 5.x; from 6 on the numbers agree.
    return pluginEngines.stream()
        .filter(engine -> engine.getGroupId().startsWith("org.junit."))
        .map(engine -> engine.getVersion().replaceFirst("^5\\.", "1."))
        .findFirst()
        .orElseThrow(
            () ->
                new BadSetting(
                    "Surefire is set to use the JUnit Platform, but the tests have no engine. Add one."));
  }
}
