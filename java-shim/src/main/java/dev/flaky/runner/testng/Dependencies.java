package dev.flaky.runner.testng;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.testng.ITestNGMethod;

/** Resolves {@code dependsOnMethods} and {@code dependsOnGroups}, both of which take patterns. */
final class Dependencies {
  private final Map<String, Set<String>> needs = new HashMap<>();
  private final Map<String, Integer> depths = new HashMap<>();

  Dependencies(List<ITestNGMethod> methods) {
    for (ITestNGMethod method : methods) {
      List<ITestNGMethod> needed = new ArrayList<>();
      for (String name : method.getMethodsDependedUpon()) {
        needed.addAll(named(name, method, methods));
      }
      for (String group : method.getGroupsDependedUpon()) {
        needed.addAll(
            where(
                methods,
                other -> Arrays.stream(other.getGroups()).anyMatch(own -> own.matches(group))));
      }
      Set<String> keys = needs.computeIfAbsent(key(method), key -> new TreeSet<>());
      needed.forEach(other -> keys.add(key(other)));
      keys.remove(key(method));
    }
  }

  static String key(ITestNGMethod method) {
    return Selection.className(method) + "#" + method.getMethodName();
  }

  Set<String> of(String key) {
    return needs.getOrDefault(key, Collections.emptySet());
  }

  /** What the method needs, directly or not. */
  Set<String> allOf(String key) {
    Set<String> all = new TreeSet<>(of(key));
    List<String> pending = new ArrayList<>(all);
    while (!pending.isEmpty()) {
      of(pending.remove(pending.size() - 1)).stream().filter(all::add).forEach(pending::add);
    }
    return all;
  }

  /** The length of the longest chain of methods that must run first. */
  int depth(ITestNGMethod method) {
    return depth(key(method));
  }

  /** The classes in their given order, except that each follows those it depends on. */
  List<String> classesInOrder(Collection<String> classes) {
    Map<String, Set<String>> needed = new HashMap<>();
    needs.forEach(
        (key, others) ->
            others.forEach(
                other ->
                    needed
                        .computeIfAbsent(classOf(key), name -> new TreeSet<>())
                        .add(classOf(other))));
    List<String> order = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    classes.forEach(name -> place(name, needed, seen, order));
    return order;
  }

  private static void place(
      String name, Map<String, Set<String>> needed, Set<String> seen, List<String> order) {
    if (seen.add(name)) {
      needed
          .getOrDefault(name, Collections.emptySet())
          .forEach(other -> place(other, needed, seen, order));
      order.add(name);
    }
  }

  private int depth(String key) {
    // The entry that is made first ends a cycle, which TestNG reports when it runs.
    if (depths.putIfAbsent(key, 0) == null) {
      depths.put(key, of(key).stream().mapToInt(other -> depth(other) + 1).max().orElse(0));
    }
    return depths.get(key);
  }

  /** A name is qualified by the class that declares it, and means the method's own class first. */
  private static List<ITestNGMethod> named(
      String qualified, ITestNGMethod method, List<ITestNGMethod> methods) {
    String own = Selection.className(method);
    String declaring = method.getConstructorOrMethod().getDeclaringClass().getName();
    for (String prefix : Arrays.asList(own + ".", declaring + ".", "")) {
      if (qualified.startsWith(prefix)) {
        Pattern name = pattern(qualified.substring(prefix.length()));
        List<ITestNGMethod> found =
            where(
                methods,
                other ->
                    Selection.className(other).equals(own)
                        && name.matcher(other.getMethodName()).matches());
        if (!found.isEmpty()) {
          return found;
        }
      }
    }
    Pattern name = pattern(qualified);
    return where(
        methods,
        other ->
            name.matcher(Selection.className(other) + "." + other.getMethodName()).matches()
                || name.matcher(
                        other.getConstructorOrMethod().getDeclaringClass().getName()
                            + "."
                            + other.getMethodName())
                    .matches());
  }

  private static Pattern pattern(String name) {
    return Pattern.compile(name.replace("$", "\\$"));
  }

  private static List<ITestNGMethod> where(
      List<ITestNGMethod> methods, Predicate<ITestNGMethod> test) {
    return methods.stream().filter(test).collect(Collectors.toList());
  }

  private static String classOf(String key) {
    return key.substring(0, key.indexOf('#'));
  }
}
