package dev.flaky.runner;

import dev.flaky.runner.junit.JUnit3;
import dev.flaky.runner.junit.JUnit4;
import dev.flaky.runner.platform.Platform;
import dev.flaky.runner.testng.TestNg;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The frameworks in use. Each is loaded when it is first asked for, as most are absent. */
final class Frameworks {
  private final Setup setup;
  private final Reporter reporter;
  private final Map<String, Framework> loaded = new LinkedHashMap<>();

  Frameworks(Setup setup, Reporter reporter) {
    this.setup = setup;
    this.reporter = reporter;
  }

  Framework get(String name) {
    Framework framework = loaded.get(name);
    if (framework == null) {
      framework = load(name);
      loaded.put(name, framework);
    }
    return framework;
  }

  Node discover(List<String> candidates) throws Exception {
    List<String> loadable = new ArrayList<>(candidates);
    loadable.removeIf(this::isBroken);
    List<Node> trees = new ArrayList<>();
    for (String name : setup.frameworks) {
      trees.add(get(name).discover(loadable));
    }
    return trees.size() == 1 ? trees.get(0) : Node.group(Arrangement.FREE, "", trees);
  }

  void close() {
    for (Framework framework : loaded.values()) {
      try {
        framework.close();
      } catch (Exception | LinkageError | AssertionError thrown) {
        reporter.warn("A listener failed after the last test: " + Failure.summary(thrown));
      }
    }
  }

  /** Listing the methods shows a class whose signatures name missing ones. */
  private boolean isBroken(String candidate) {
    try {
      Method[] unused = Reflection.load(candidate).getDeclaredMethods();
      return false;
    } catch (ClassNotFoundException | LinkageError thrown) {
      reporter.unloadable(candidate, thrown);
      return true;
    }
  }

  private Framework load(String name) {
    switch (name) {
      case JUnit3.NAME:
        return new JUnit3(reporter);
      case JUnit4.NAME:
        return new JUnit4(setup, reporter);
      case Platform.NAME:
        return new Platform(setup, reporter);
      case TestNg.NAME:
        return new TestNg(setup, reporter);
      default:
        throw new IllegalArgumentException("unknown framework " + name);
    }
  }
}
