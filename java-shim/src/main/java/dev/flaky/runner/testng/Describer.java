package dev.flaky.runner.testng;

import dev.flaky.runner.Address;
import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reflection;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.testng.ITestNGMethod;
import org.testng.annotations.Listeners;
import org.testng.xml.XmlClass;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** Turns a suite's methods into groups and units, in the order in which TestNG runs them. */
final class Describer {
  private static final String API = "org.testng.annotations.";
  private static final String[] SUITE_WIDE = {API + "BeforeSuite", API + "AfterSuite"};
  private static final String[] TEST_WIDE = {
    API + "BeforeTest",
    API + "AfterTest",
    API + "BeforeGroups",
    API + "AfterGroups",
    API + "Factory"
  };

  private final int suiteIndex;
  private final boolean fromFile;
  private final Interceptors interceptors;

  private final Function<XmlTest, String> modes;

  Describer(
      int suiteIndex,
      boolean fromFile,
      Interceptors interceptors,
      Function<XmlTest, String> modes) {
    this.interceptors = interceptors;
    this.modes = modes;
    this.suiteIndex = suiteIndex;
    this.fromFile = fromFile;
  }

  Node suite(XmlSuite suite, List<ITestNGMethod> methods) {
    List<XmlClass> everyClass = new ArrayList<>();
    suite.getTests().forEach(test -> everyClass.addAll(test.getXmlClasses()));
    List<Node> tests = new ArrayList<>();
    for (XmlTest test : suite.getTests()) {
      Set<String> support = new TreeSet<>(support(everyClass, SUITE_WIDE));
      support.addAll(support(test.getXmlClasses(), TEST_WIDE));
      tests.add(test(test, tests.size(), MethodLister.ofTest(methods, test), support));
    }
    return tests.size() == 1 ? tests.get(0) : Node.group(Arrangement.DECLARED, "", tests);
  }

  private Node test(XmlTest test, int index, List<ITestNGMethod> methods, Set<String> support) {
    Map<String, List<ITestNGMethod>> byClass = new LinkedHashMap<>();
    Set<String> listingMethods = new HashSet<>();
    for (XmlClass listed : test.getXmlClasses()) {
      byClass.put(listed.getName(), new ArrayList<>());
      if (!listed.getIncludedMethods().isEmpty()) {
        listingMethods.add(listed.getName());
      }
    }
    methods.sort(Comparator.comparing(Selection::className));
    for (ITestNGMethod method : methods) {
      byClass.computeIfAbsent(Selection.className(method), name -> new ArrayList<>()).add(method);
    }
    Dependencies dependencies = new Dependencies(methods);
    Map<String, Node> units = new HashMap<>();
    Map<String, Node> classes = new LinkedHashMap<>();
    byClass.forEach(
        (className, own) -> {
          Map<String, Integer> tiers =
              interceptors.tiers(new HashSet<>(own)::contains, Dependencies::key);
          boolean isIntercepted = tiers.containsValue(1);
          ToIntFunction<ITestNGMethod> rank =
              method ->
                  isIntercepted
                      ? tiers.getOrDefault(Dependencies.key(method), 0)
                      : method.getPriority();
          own.sort(
              Comparator.comparingInt(dependencies::depth)
                  .thenComparingInt(rank)
                  .thenComparingInt(ITestNGMethod::getPriority)
                  .thenComparingInt(method -> listedAt(test, method))
                  .thenComparing(ITestNGMethod::getMethodName));
          List<Node> nodes = new ArrayList<>();
          List<Integer> priorities = new ArrayList<>();
          for (ITestNGMethod method : own) {
            String name = method.getMethodName();
            Set<String> shown = new TreeSet<>(support);
            shown.addAll(dependencies.allOf(Dependencies.key(method)));
            String path = Place.path(suiteIndex, index, name, shown);
            Node unit = Node.unit(className, name, "", new Address(TestNg.NAME, className, path));
            if (units.putIfAbsent(Dependencies.key(method), unit) == null) {
              Locks.addTo(unit, method, modes.apply(test), suiteIndex);
              nodes.add(unit);
              priorities.add(rank.applyAsInt(method));
            }
          }
          boolean hasPriorities = own.stream().anyMatch(method -> method.getPriority() != 0);
          boolean declared =
              listingMethods.contains(className)
                  || !isSorted(priorities)
                  || (isIntercepted && hasPriorities);
          classes.put(
              className,
              declared
                  ? Node.group(Arrangement.DECLARED, className, nodes)
                  : Node.ranked(className, nodes, priorities));
        });
    units.forEach(
        (key, unit) -> dependencies.of(key).forEach(needed -> unit.needs.add(units.get(needed))));
    boolean listed =
        fromFile
            && test.getXmlPackages().isEmpty()
            && Boolean.parseBoolean(String.valueOf(Reflection.call(test, "getPreserveOrder")));
    List<String> names = new ArrayList<>(dependencies.classesInOrder(classes.keySet()));
    Map<String, Integer> tiers =
        interceptors.tiers(new HashSet<>(methods)::contains, Selection::className);
    names.sort(Comparator.comparingInt(name -> tiers.getOrDefault(name, 0)));
    List<Node> ordered = names.stream().map(classes::get).collect(Collectors.toList());
    return listed
        ? Node.group(Arrangement.DECLARED, "", ordered)
        : Node.ranked(
            "",
            ordered,
            names.stream().map(name -> tiers.getOrDefault(name, 0)).collect(Collectors.toList()));
  }

  private static int listedAt(XmlTest test, ITestNGMethod method) {
    return test.getXmlClasses().stream()
        .filter(listed -> listed.getName().equals(Selection.className(method)))
        .flatMap(listed -> listed.getIncludedMethods().stream())
        .map(include -> include.getName())
        .collect(Collectors.toList())
        .indexOf(method.getMethodName());
  }

  private static boolean isSorted(List<Integer> priorities) {
    return priorities.stream().sorted().collect(Collectors.toList()).equals(priorities);
  }

  /** The first class for each listener and each such method, which many classes may inherit. */
  private static List<String> support(List<XmlClass> classes, String[] annotations) {
    Set<Object> covered = new HashSet<>();
    List<String> support = new ArrayList<>();
    for (XmlClass listed : classes) {
      boolean brings = false;
      Class<?> type = Reflection.find(listed.getName());
      for (; type != null; type = type.getSuperclass()) {
        if (type.isAnnotationPresent(Listeners.class)) {
          brings |= covered.addAll(Arrays.asList(type.getAnnotation(Listeners.class).value()));
        }
        for (Method method : type.getDeclaredMethods()) {
          brings |=
              Reflection.annotated(method.getAnnotations(), annotations) && covered.add(method);
        }
      }
      if (brings) {
        support.add(listed.getName());
      }
    }
    return support;
  }
}
