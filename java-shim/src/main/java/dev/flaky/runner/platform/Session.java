package dev.flaky.runner.platform;

import dev.flaky.runner.Reflection;
import dev.flaky.runner.Setup;
import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.junit.platform.engine.ConfigurationParameters;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The JVM's one launcher, inside a launcher session where the Platform is new enough for that. */
final class Session {
  /** What lets an engine run tests at the same time, by the engine's id. */
  private static final Map<String, String> PARALLEL_SWITCHES = new HashMap<>();

  static {
    PARALLEL_SWITCHES.put(Ids.JUPITER, "junit.jupiter.execution.parallel.enabled");
    PARALLEL_SWITCHES.put(Ids.VINTAGE_ENGINE, "junit.vintage.execution.parallel.enabled");
    PARALLEL_SWITCHES.put(Ids.CUCUMBER, "cucumber.execution.parallel.enabled");
  }

  private static final boolean HAS_LOCKS =
      Reflection.find("org.junit.platform.engine.support.hierarchical.ExclusiveResource") != null;

  private static final String JUPITER = "junit.jupiter.execution.parallel.";

  private final Map<String, String> parameters;
  private Launcher launcher;
  private AutoCloseable open;

  Session(Setup setup) {
    parameters = setup.under("platform.");
  }

  Launcher launcher() {
    if (launcher == null) {
      try {
        LauncherSession session = LauncherFactory.openSession();
        open = session;
        launcher = session.getLauncher();
      } catch (NoSuchMethodError beforeVersion18) {
        launcher = LauncherFactory.create();
      }
    }
    return launcher;
  }

  /** With the build's parameters, but for one test at a time. */
  LauncherDiscoveryRequestBuilder request() {
    LauncherDiscoveryRequestBuilder request = requestOfTheBuild();
    for (String name : PARALLEL_SWITCHES.values()) {
      request.configurationParameter(name, "false");
    }
    return request;
  }

  /** The engine's parallel switch if the build has it on, wherever it is set; otherwise null. */
  String parallelSwitch(String engine) {
    String name = PARALLEL_SWITCHES.get(engine);
    ConfigurationParameters ofTheBuild = requestOfTheBuild().build().getConfigurationParameters();
    boolean hasOneThread =
        engine.equals(Ids.JUPITER)
            && ofTheBuild.get(JUPITER + "config.strategy").orElse("").trim().equals("fixed")
            && ofTheBuild.get(JUPITER + "config.fixed.parallelism").orElse("").trim().equals("1");
    return name != null && !hasOneThread && ofTheBuild.getBoolean(name).orElse(false) ? name : null;
  }

  /** Jupiter has had one since 5.3. */
  static boolean hasParallelMode() {
    return HAS_LOCKS;
  }

  /** A build that runs its tests in sequence is taken to want all of them concurrent. */
  LauncherDiscoveryRequestBuilder withModes(LauncherDiscoveryRequestBuilder request) {
    ConfigurationParameters ofTheBuild = requestOfTheBuild().build().getConfigurationParameters();
    if (parallelSwitch(Ids.JUPITER) == null
        && !ofTheBuild.get(JUPITER + "mode.default").isPresent()) {
      request.configurationParameter(JUPITER + "mode.default", "concurrent");
    }
    return request;
  }

  /** With the build's number of threads, or else with enough for two tests and their classes. */
  LauncherDiscoveryRequestBuilder requestInParallel(boolean needsThreads) {
    LauncherDiscoveryRequestBuilder request = withModes(request());
    request.configurationParameter(JUPITER + "enabled", "true");
    if (needsThreads) {
      request.configurationParameter(JUPITER + "config.strategy", "fixed");
      request.configurationParameter(JUPITER + "config.fixed.parallelism", "4");
      request.configurationParameter(JUPITER + "config.fixed.max-pool-size", "64");
    }
    return request;
  }

  private LauncherDiscoveryRequestBuilder requestOfTheBuild() {
    return LauncherDiscoveryRequestBuilder.request().configurationParameters(parameters);
  }

  /** An order of JUnit 4 tests alone needs no launcher, unless the project hooks into it. */
  void openIfObserved() {
    if (projectProvides("LauncherSessionListener") || projectProvides("LauncherInterceptor")) {
      launcher();
    }
  }

  void close() throws Exception {
    if (open != null) {
      open.close();
    }
  }

  /** Whether anything but the Platform itself registers that launcher service. */
  static boolean projectProvides(String service) {
    String name = "META-INF/services/org.junit.platform.launcher." + service;
    try {
      for (URL file : Collections.list(ClassLoader.getSystemResources(name))) {
        if (!file.toString().contains("/junit-platform-")) {
          return true;
        }
      }
      return false;
    } catch (IOException unreadable) {
      return true;
    }
  }
}
