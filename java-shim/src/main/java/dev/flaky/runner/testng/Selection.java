package dev.flaky.runner.testng;

import dev.flaky.runner.Reflection;
import dev.flaky.runner.Unit;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.testng.IClass;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ISuite;
import org.testng.ISuiteListener;
import org.testng.ITestContext;
import org.testng.ITestNGMethod;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlInclude;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Makes TestNG run the given units only, and in their order. */
final class Selection implements IMethodInterceptor, ISuiteListener, Comparator<IMethodInstance> {
  /** Included in a class so that none of its tests is. */
  private static final String NO_METHOD = "flakyNoMethod";

  final List<Unit> units;

  /** Where tests run at the same time, no order can stand in for priorities and dependencies. */
  boolean keepsWhatIsDeclared;

  /** The index of each unit, by its {@code <test>}, class and method. */
  private final Map<String, Integer> indexes = new HashMap<>();

  private final Map<String, Dependencies> dependencies = new HashMap<>();

  /** The index of the first unit of each unit's class. */
  private final int[] classStarts;

  Selection(List<Unit> units) {
    this.units = units;
    this.classStarts = new int[units.size()];
    for (int i = 1; i < units.size(); i++) {
      boolean same = units.get(i).className.equals(units.get(i - 1).className);
      classStarts[i] = same ? classStarts[i - 1] : i;
    }
  }

  /** Leaves in the suite just the tests, classes and methods that the units need. */
  void narrow(XmlSuite suite) {
    Map<Integer, Map<String, XmlClass>> wanted = new LinkedHashMap<>();
    for (int i = 0; i < units.size(); i++) {
      Unit unit = units.get(i);
      Place place = new Place(unit.address);
      XmlTest test = suite.getTests().get(place.test);
      indexes.put(key(test, unit.className, place.method), i);
      wanted.putIfAbsent(place.test, new LinkedHashMap<>());
      for (String support : place.support) {
        String[] parts = (support + "#" + NO_METHOD).split("#", -1);
        include(test, wanted.get(place.test), parts[0], parts[1]);
      }
      include(test, wanted.get(place.test), unit.className, place.method);
    }
    List<XmlTest> tests = new ArrayList<>();
    for (Map.Entry<Integer, Map<String, XmlClass>> entry : wanted.entrySet()) {
      XmlTest test = suite.getTests().get(entry.getKey());
      test.setXmlPackages(new ArrayList<>());
      test.setXmlClasses(new ArrayList<>(entry.getValue().values()));
      Suites.set(test, "setPreserveOrder", "false");
      tests.add(test);
    }
    suite.setXmlPackages(new ArrayList<>());
    suite.setTests(tests);
  }

  /** The index of the method's unit, or -1 if it was not asked for. */
  int index(ITestNGMethod method) {
    XmlTest test = method.getTestClass().getXmlTest();
    return indexes.getOrDefault(key(test, className(method), method.getMethodName()), -1);
  }

  /**
   * Priorities and dependencies beat an interceptor in one version or another, and the order
   * respects them already. So they are taken away, and {@link #lacks} stands in for the latter.
   */
  @Override
  public void onStart(ISuite suite) {
    if (keepsWhatIsDeclared) {
      return;
    }
    for (XmlTest test : suite.getXmlSuite().getTests()) {
      dependencies.put(
          test.getName(), new Dependencies(MethodLister.ofTest(suite.getAllMethods(), test)));
    }
    for (ITestNGMethod method : suite.getAllMethods()) {
      chooseInvocations(method);
      method.setPriority(0);
      Reflection.set(method, "m_methodsDependedUpon", new String[0]);
      Reflection.set(method, "m_groupsDependedUpon", new String[0]);
    }
  }

  /**
   * Rows of a data provider count from 0. Plain repeats are all alike, so only their number
   * matters.
   */
  private void chooseInvocations(ITestNGMethod method) {
    List<Integer> rows = new ArrayList<>();
    for (String suffix : chosenInvocations(method)) {
      rows.add(Integer.parseInt(suffix.substring(1, suffix.length() - 1)) - 1);
    }
    if (rows.isEmpty()) {
      return;
    }
    if (method.getInvocationCount() > 1) {
      method.setInvocationCount(rows.size());
    } else {
      method.setInvocationNumbers(rows);
    }
  }

  /** Empty if all run, as they do for the instances of a factory. */
  List<String> chosenInvocations(ITestNGMethod method) {
    int index = index(method);
    boolean takesAll = index < 0 || units.get(index).invocations.isEmpty() || instance(method) > 0;
    return takesAll ? Collections.emptyList() : units.get(index).invocations;
  }

  /** Whether TestNG would skip the method, given the methods that failed or were skipped. */
  boolean lacks(ITestNGMethod method, Set<String> unsuccessful) {
    Dependencies ofTest = dependencies.get(method.getTestClass().getXmlTest().getName());
    return !method.isAlwaysRun()
        && !Collections.disjoint(ofTest.of(Dependencies.key(method)), unsuccessful);
  }

  @Override
  public void onFinish(ISuite suite) {}

  @Override
  public List<IMethodInstance> intercept(List<IMethodInstance> methods, ITestContext context) {
    List<IMethodInstance> kept = new ArrayList<>();
    for (IMethodInstance method : methods) {
      if (index(method.getMethod()) >= 0) {
        kept.add(method);
      }
    }
    kept.sort(this);
    return kept;
  }

  /** Each instance that a factory made runs all its methods before the next one starts. */
  @Override
  public int compare(IMethodInstance a, IMethodInstance b) {
    int first = index(a.getMethod());
    int second = index(b.getMethod());
    int order = Integer.compare(classStarts[first], classStarts[second]);
    if (order == 0) {
      order = Integer.compare(instance(a.getMethod()), instance(b.getMethod()));
    }
    return order != 0 ? order : Integer.compare(first, second);
  }

  static String className(ITestNGMethod method) {
    return method.getTestClass().getRealClass().getName();
  }

  /** Which of a factory's instances the method belongs to, from 1; 0 if its class has just one. */
  static int instance(ITestNGMethod method) {
    Method all = Reflection.method(IClass.class, "getInstances", boolean.class);
    Object[] instances = (Object[]) Reflection.call(method.getTestClass(), all, false);
    for (int i = 0; instances.length > 1 && i < instances.length; i++) {
      boolean wrapped = instances[i].getClass().getName().startsWith("org.testng.");
      if (method.getInstance()
          == (wrapped ? Reflection.call(instances[i], "getInstance") : instances[i])) {
        return i + 1;
      }
    }
    return 0;
  }

  /** Keeps what a suite file says of the class and the method, such as their parameters. */
  private static void include(
      XmlTest test, Map<String, XmlClass> classes, String name, String method) {
    XmlClass narrowed = classes.get(name);
    if (narrowed == null) {
      narrowed = new XmlClass(name, classes.size(), false);
      narrowed.setXmlTest(test);
      classes.put(name, narrowed);
    }
    for (XmlInclude included : narrowed.getIncludedMethods()) {
      if (included.getName().equals(method)) {
        return;
      }
    }
    XmlInclude include = new XmlInclude(method);
    for (XmlClass listed : test.getXmlClasses()) {
      if (listed.getName().equals(name)) {
        narrowed.setParameters(listed.getLocalParameters());
        for (XmlInclude own : listed.getIncludedMethods()) {
          include = own.getName().equals(method) ? own : include;
        }
      }
    }
    include.setXmlClass(narrowed);
    narrowed.getIncludedMethods().add(include);
  }

  private static String key(XmlTest test, String className, String method) {
    return test.getName() + "/" + className + "#" + method;
  }
}
