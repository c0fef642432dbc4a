package dev.flaky.runner.testng;

import dev.flaky.runner.Reflection;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Setup;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.testng.ITestNGListener;
import org.testng.TestNG;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Sets TestNG up as the build does, but without reports. */
final class Suites {
  private final Setup setup;
  private final Reporter reporter;
  private final Map<String, String> options;

  Suites(Setup setup, Reporter reporter) {
    this.reporter = reporter;
    this.setup = setup;
    this.options = setup.under("testng.");
  }

  boolean areFiles() {
    return !setup.all("suiteFile").isEmpty();
  }

  /** The suites in the order in which they run. The classes count only without suite files. */
  List<XmlSuite> load(List<String> classes) throws ClassNotFoundException {
    List<XmlSuite> suites = new ArrayList<>();
    if (areFiles()) {
      flatten(new Parser().parse(setup.all("suiteFile"), options.get("testnames")), suites);
    } else {
      XmlSuite suite = new XmlSuite();
      suite.setName(options.getOrDefault("suitename", "Surefire suite"));
      XmlTest test = new XmlTest(suite);
      test.setName(options.getOrDefault("testname", "Surefire test"));
      for (String name : classes) {
        if (!Modifier.isAbstract(Reflection.load(name).getModifiers())) {
          test.getXmlClasses().add(new XmlClass(name, test.getXmlClasses().size(), false));
        }
      }
      suites.add(suite);
    }
    return suites;
  }

  /** Such as {@code methods} or {@code none}. The build's option beats the suite file. */
  String mode(XmlTest test) {
    Object mode = options.get("parallel");
    String name =
        String.valueOf(mode == null ? Reflection.call(test, "getParallel") : mode)
            .toLowerCase(Locale.ROOT);
    return name.matches("|null|false") ? "none" : name.equals("true") ? "methods" : name;
  }

  XmlSuite inSequence(XmlSuite suite) {
    set(suite, "setParallel", "none");
    suite.setDataProviderThreadCount(1);
    for (XmlTest test : suite.getTests()) {
      set(test, "setParallel", "none");
    }
    return suite;
  }

  void inParallel(XmlSuite suite, String otherwise, boolean needsThreads) {
    if (options.containsKey("parallel")) {
      set(suite, "setParallel", mode(suite.getTests().get(0)));
    }
    for (XmlTest test : suite.getTests()) {
      set(test, "setParallel", mode(test).equals("none") ? otherwise : mode(test));
    }
    if (options.containsKey("dataproviderthreadcount") && !needsThreads) {
      suite.setDataProviderThreadCount(
          Integer.parseInt(options.get("dataproviderthreadcount").trim()));
    }
    if (options.containsKey("threadcount") && !needsThreads) {
      suite.setThreadCount(Integer.parseInt(options.get("threadcount").trim()));
    }
  }

  TestNG launcher(XmlSuite suite, ITestNGListener... ours) throws ReflectiveOperationException {
    TestNG testng = new TestNG(false);
    for (String name : Options.pass(options, testng)) {
      reporter.warn(
          "flaky does not honour the TestNG property "
              + name
              + ", which this TestNG has no option for.");
    }
    testng.setVerbose(0);
    testng.setXmlSuites(new ArrayList<>(Arrays.asList(suite)));
    if (!setup.all("includeTags").isEmpty()) {
      testng.setGroups(String.join(",", setup.all("includeTags")));
    }
    if (!setup.all("excludeTags").isEmpty()) {
      testng.setExcludedGroups(String.join(",", setup.all("excludeTags")));
    }
    if (options.containsKey("configfailurepolicy")) {
      set(suite, "setConfigFailurePolicy", options.get("configfailurepolicy"));
    }
    if (options.containsKey("objectfactory")) {
      Method setter = Reflection.method(TestNG.class, "setObjectFactory", Class.class);
      Reflection.call(testng, setter, Reflection.load(options.get("objectfactory")));
    }
    for (String name : setup.all("listener")) {
      if (ITestNGListener.class.isAssignableFrom(Reflection.load(name))) {
        addListener(testng, Reflection.instantiate(name));
      }
    }
    for (ITestNGListener listener : ours) {
      addListener(testng, listener);
    }
    return testng;
  }

  /** Calls a setter that took a string in TestNG 6.8, and takes a boolean or an enum since. */
  static void set(Object target, String setter, String value) {
    for (Method method : target.getClass().getMethods()) {
      if (!method.getName().equals(setter)) {
        continue;
      }
      Class<?> type = method.getParameterTypes()[0];
      Object argument = type == String.class ? value : Boolean.valueOf(value);
      for (Object constant : type.isEnum() ? type.getEnumConstants() : new Object[0]) {
        if (((Enum<?>) constant).name().equals(value.toUpperCase(Locale.ROOT))) {
          argument = constant;
        }
      }
      Reflection.call(target, method, argument);
      return;
    }
  }

  private static void addListener(TestNG testng, Object listener) {
    Method typed = Reflection.method(TestNG.class, "addListener", ITestNGListener.class);
    Method add =
        typed != null ? typed : Reflection.method(TestNG.class, "addListener", Object.class);
    Reflection.call(testng, add, listener);
  }

  /** A suite's children run before it. Each then stands alone, with the parameters it inherited. */
  private static void flatten(List<XmlSuite> suites, List<XmlSuite> flat) {
    for (XmlSuite suite : suites) {
      flatten(new ArrayList<>(suite.getChildSuites()), flat);
      suite.getChildSuites().clear();
      suite.setSuiteFiles(new ArrayList<>());
      flat.add(suite);
    }
  }

  /** TestNG's parser has moved between packages; this way to it has stayed. */
  private static final class Parser extends TestNG {
    Parser() {
      super(false);
    }

    List<XmlSuite> parse(List<String> files, String testNames) {
      if (testNames != null) {
        setTestNames(Arrays.asList(testNames.trim().split("\\s*,\\s*", -1)));
      }
      setTestSuites(files);
      initializeSuitesAndJarFile();
      return m_suites;
    }
  }
}
