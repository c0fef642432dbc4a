package dev.flaky.gradle;

import java.io.File;
import java.util.Set;
import org.gradle.api.Project;
import org.gradle.api.artifacts.Dependency;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.junitplatform.JUnitPlatformOptions;
import org.gradle.util.GradleVersion;

/** Gradle 8 lends its own Platform launcher to a build that declares none. Gradle 9 does not. */
final class PlatformLauncher {
  private static final String ENGINE = "junit-platform-engine-";
  private static final String LAUNCHER = "junit-platform-launcher";

  private PlatformLauncher() {}

  /** Returns a launcher of the project's Platform version, or nothing if none is needed. */
  static FileCollection missingFrom(Project project, Test test) {
    boolean lends =
        GradleVersion.current().getBaseVersion().compareTo(GradleVersion.version("9.0")) < 0;
    if (!lends || !(test.getOptions() instanceof JUnitPlatformOptions)) {
      return project.files();
    }
    Set<File> classpath = test.getClasspath().getFiles();
    String version = null;
    for (File entry : classpath) {
      String name = entry.getName();
      if (name.startsWith(LAUNCHER)) {
        return project.files();
      }
      if (name.startsWith(ENGINE) && name.endsWith(".jar")) {
        version = name.substring(ENGINE.length(), name.length() - ".jar".length());
      }
    }
    if (version == null) {
      return project.files();
    }
    Dependency launcher =
        project.getDependencies().create("org.junit.platform:" + LAUNCHER + ":" + version);
    return project.getConfigurations().detachedConfiguration(launcher).setTransitive(false);
  }
}
