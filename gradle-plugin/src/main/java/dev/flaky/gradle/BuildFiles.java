package dev.flaky.gradle;

import java.io.File;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.Project;

/** The files that define the build of a project. */
final class BuildFiles {
  private static final String[] AT_THE_ROOT = {
    "settings.gradle", "settings.gradle.kts", "gradle/libs.versions.toml"
  };

  private BuildFiles() {}

  static List<File> of(Project project) {
    List<File> files = new ArrayList<>();
    for (Project level = project; level != null; level = level.getParent()) {
      files.add(level.getBuildFile());
      files.add(level.file("gradle.properties"));
    }
    for (String name : AT_THE_ROOT) {
      files.add(new File(project.getRootDir(), name));
    }
    files.addAll(sharedLogic(project));
    files.removeIf(file -> !file.isFile());
    return files;
  }

  /** Convention plugins and applied scripts, in their usual places. */
  private static List<File> sharedLogic(Project project) {
    List<File> files = new ArrayList<>();
    for (String folder : new String[] {"buildSrc", "build-logic", "gradle"}) {
      project
          .fileTree(
              new File(project.getRootDir(), folder),
              tree ->
                  tree.include(
                          "**/*.gradle",
                          "**/*.kts",
                          "**/src/main/**/*.groovy",
                          "**/src/main/**/*.java",
                          "**/src/main/**/*.kt")
                      .exclude("build/**", "*/build/**", "**/.gradle/**"))
          .forEach(files::add);
    }
    files.sort(null);
    return files;
  }
}
