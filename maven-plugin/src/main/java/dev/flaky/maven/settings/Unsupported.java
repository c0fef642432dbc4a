package dev.flaky.maven.settings;

import java.util.Set;
import java.util.regex.Pattern;

/** Names every Surefire setting that could change a test's outcome and that was not translated. */
final class Unsupported {
  private static final String OLDEST = "2.12.4";

  /** These shape reports, decide whether the build fails, or tune Surefire's own machinery. */
  private static final Pattern IRRELEVANT =
      Pattern.compile(
          String.join(
              "|",
              "(report|stateless|consoleOutput|stackTrace|failIf|failOn|forkedProcess|runOrder).*",
              "(parallel|threadCount).+|threadCount|perCoreThreadCount|useUnlimitedThreads",
              "printSummary|redirectTestOutputToFile|trimStackTrace|useFile|encoding|summaryFile",
              "disableXmlReport|enableOutErrElements|enablePropertiesElement|testFailureIgnore",
              "rerunFailingTestsCount|skipAfterFailureCount|useManifestOnlyJar|tempDir|shutdown",
              "forkNode|enableProcessChecker|childDelegation|testSourceDirectory|basedir"));

  private Unsupported() {}

  /** Must come after everything else has read its settings. */
  static void warnAbout(Settings settings, Set<String> warnings) {
    if (!settings.since(OLDEST)) {
      warnings.add(
          "Surefire "
              + settings.version()
              + " is older than "
              + OLDEST
              + ", the oldest that flaky supports. Trying anyway.");
    }
    boolean inMaven =
        settings.text("forkCount").equals("0")
            || settings.text("forkMode").matches("(?i)never|none");
    if (inMaven) {
      warnings.add(
          "Surefire is set to run the tests inside Maven's JVM, but flaky starts JVMs for them, without MAVEN_OPTS.");
    }
    if (settings.isFalse("useSystemClassLoader") && !inMaven) {
      warnings.add(
          "flaky does not honour Surefire's useSystemClassLoader=false: the system class loader loads the tests.");
    }
    for (String name : settings.givenButUnread()) {
      if (!IRRELEVANT.matcher(name).matches()) {
        warnings.add("flaky does not honour Surefire's " + name + ".");
      }
    }
  }
}
