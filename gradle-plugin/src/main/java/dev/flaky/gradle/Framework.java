package dev.flaky.gradle;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.gradle.api.file.FileCollection;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.TestFrameworkOptions;
import org.gradle.api.tasks.testing.junit.JUnitOptions;
import org.gradle.api.tasks.testing.junitplatform.JUnitPlatformOptions;
import org.gradle.api.tasks.testing.testng.TestNGOptions;

/** The test framework and its options, in the words of {@code docs/runner-protocol.md}. */
final class Framework {
  private final List<List<String>> settings = new ArrayList<>();
  private final String name;

  Framework(Test test, List<String> warnings) {
    TestFrameworkOptions options = test.getOptions();
    if (options instanceof JUnitPlatformOptions) {
      name = "platform";
      readPlatform((JUnitPlatformOptions) options);
      // Since Gradle 9.4.
      FileCollection folders = (FileCollection) Getters.read(test, "getTestDefinitionDirs");
      if (folders != null) {
        add("definitions", folders.filter(File::isDirectory).getFiles());
      }
    } else if (options instanceof TestNGOptions) {
      name = "testng";
      readTestNg((TestNGOptions) options, warnings);
    } else {
      name = "junit4";
      readJUnit4((JUnitOptions) options);
    }
  }

  private void readPlatform(JUnitPlatformOptions options) {
    add("includeTags", options.getIncludeTags());
    add("excludeTags", options.getExcludeTags());
    add("includeEngine", options.getIncludeEngines());
    add("excludeEngine", options.getExcludeEngines());
  }

  private void readJUnit4(JUnitOptions options) {
    add("includeTags", options.getIncludeCategories());
    add("excludeTags", options.getExcludeCategories());
  }

  private void readTestNg(TestNGOptions options, List<String> warnings) {
    add("includeTags", options.getIncludeGroups());
    add("excludeTags", options.getExcludeGroups());
    add("listener", options.getListeners());
    add("suiteFile", options.getSuiteXmlFiles());
    settings.add(Arrays.asList("testng.suitename", options.getSuiteName()));
    settings.add(Arrays.asList("testng.testname", options.getTestName()));
    if (options.getThreadCount() > 0) {
      settings.add(Arrays.asList("testng.threadcount", Integer.toString(options.getThreadCount())));
    }
    if (!TestNGOptions.DEFAULT_CONFIG_FAILURE_POLICY.equals(options.getConfigFailurePolicy())) {
      settings.add(Arrays.asList("testng.configfailurepolicy", options.getConfigFailurePolicy()));
    }
    if (options.getSuiteXmlWriter() != null) {
      warnings.add(
          "The TestNG suite from suiteXmlBuilder is not used. Put it in a file, and name that in suites.");
    }
    if (options.getParallel() != null) {
      settings.add(Arrays.asList("testng.parallel", options.getParallel()));
    }
  }

  private void add(String key, Collection<?> values) {
    values.forEach(value -> settings.add(Arrays.asList(key, value.toString())));
  }

  String name() {
    return name;
  }

  List<List<String>> settings() {
    return settings;
  }
}
