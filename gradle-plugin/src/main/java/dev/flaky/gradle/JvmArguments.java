package dev.flaky.gradle;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.gradle.api.Project;
import org.gradle.api.tasks.testing.Test;

/** The command line of a test worker. */
final class JvmArguments {
  private static final String DEFAULT_HEAP = "-Xmx512m";

  /** Gradle passes these to every worker, with its own values unless the build sets them. */
  private static final List<String> ALWAYS_PASSED =
      Arrays.asList("file.encoding", "user.language", "user.country", "user.variant");

  private final Project project;
  private final Test test;

  JvmArguments(Project project, Test test) {
    this.project = project;
    this.test = test;
  }

  List<String> all() {
    List<String> arguments = new ArrayList<>(test.getAllJvmArgs());
    if (arguments.stream().noneMatch(argument -> argument.startsWith("-Xmx"))) {
      arguments.add(0, DEFAULT_HEAP);
    }
    arguments.add("-Dorg.gradle.test.worker={fork}");
    return arguments;
  }

  /**
   * Gradle's API does not tell a default from a choice, so a mention in the build counts as one.
   */
  List<String> ambientProperties() {
    List<String> ambient = new ArrayList<>(ALWAYS_PASSED);
    for (File file : BuildFiles.of(project)) {
      String text = read(file).replace("defaultCharacterEncoding", "file.encoding");
      ambient.removeIf(text::contains);
    }
    return ambient;
  }

  private static String read(File file) {
    try {
      return new String(Files.readAllBytes(file.toPath()), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
