package dev.flaky.runner.platform;

import dev.flaky.runner.Setup;
import java.io.IOException;
import java.net.URL;
import java.util.Collections;
import java.util.Map;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.LauncherSession;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** The JVM's one launcher, inside a launcher session where the Platform is new enough for that. */
final class Session {
  private final Map<String, String> parameters;
  private Launcher launcher;
  private AutoCloseable open;

  Session(Setup setup) {
    parameters = setup.under("platform.");
    parameters.put("junit.jupiter.execution.parallel.enabled", "false");
    parameters.put("cucumber.execution.parallel.enabled", "false");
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

  LauncherDiscoveryRequestBuilder request() {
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
