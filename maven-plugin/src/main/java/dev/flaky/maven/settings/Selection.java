package dev.flaky.maven.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** Which classes an execution scans for, in what order, and how many of them share a JVM. */
final class Selection {
  private final Settings settings;
  private final boolean failsafe;
  private final Set<String> warnings;

  Selection(Settings settings, boolean failsafe, Set<String> warnings) {
    this.settings = settings;
    this.failsafe = failsafe;
    this.warnings = warnings;
  }

  /** Returns fields of the request's execution. */
  Map<String, Object> translate() {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("selection", patterns());
    fields.put("class_order", classOrder());
    boolean legacyForkPerClass = settings.text("forkMode").matches("(?i)always|pertest");
    boolean forkPerClass =
        settings.isFalse("reuseForks") && !settings.text("forkCount").equals("0");
    fields.put("fork_every", legacyForkPerClass || forkPerClass ? 1 : 0);
    return fields;
  }

  private Map<String, List<String>> patterns() {
    List<String> includes = listed("includes");
    List<String> excludes = listed("excludes");
    if (includes.isEmpty()) {
      includes = defaultIncludes();
    }
    if (excludes.isEmpty()) {
      excludes.add("**/*$*");
    }
    if (!settings.text("test").isEmpty()) {
      includes = Collections.singletonList(settings.text("test"));
      excludes.clear();
    }
    Map<String, List<String>> patterns = new LinkedHashMap<>();
    patterns.put("includes", includes);
    patterns.put("excludes", excludes);
    return patterns;
  }

  private List<String> defaultIncludes() {
    if (failsafe) {
      return Settings.commaSeparated("**/IT*.java, **/*IT.java, **/*ITCase.java");
    }
    return Settings.commaSeparated(
        "**/Test*.java, **/*Test.java, **/*TestCase.java"
            + (settings.since("2.20") ? ", **/*Tests.java" : ""));
  }

  /** Returns the patterns of a parameter and of the file that goes with it. */
  private List<String> listed(String name) {
    List<String> patterns = new ArrayList<>(settings.list(name));
    File file = settings.file(name + "File");
    if (file != null) {
      try {
        String text = new String(Files.readAllBytes(file.toPath()), UTF_8).replace("\uFEFF", "");
        for (String line : text.split("\\R", -1)) {
          if (!line.trim().isEmpty() && !line.trim().startsWith("#")) {
            patterns.add(line.trim());
          }
        }
      } catch (IOException e) {
        throw new BadSetting("Cannot read " + file + ". Correct Surefire's " + name + "File.", e);
      }
    }
    return patterns;
  }

  private String classOrder() {
    String order = settings.text("runOrder").toLowerCase(Locale.ROOT);
    if (order.equals("alphabetical")) {
      return order;
    }
    if (order.equals("reversealphabetical")) {
      return "reverse-alphabetical";
    }
    if (!order.isEmpty() && !order.equals("filesystem")) {
      warnings.add(
          "Surefire's runOrder="
              + order
              + " changes from run to run, so flaky takes the file system's order as the build's.");
    }
    return "filesystem";
  }
}
