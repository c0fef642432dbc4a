package dev.flaky.runner.junit;

import dev.flaky.runner.Address;
import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * A suite, class or test of JUnit 3 or 4. The same tree is built to describe a class and to run it,
 * so a path from one JVM leads to the same test in another.
 */
class Part {
  /** The class that it is, or that it lies in. */
  final String className;

  /** As JUnit reports it, such as {@code adds[0]}. */
  final String name;

  /** For a test: the objects by which JUnit's events name it, its own first. */
  final List<Object> handles = new ArrayList<>();

  /** Whether a test reports several times. */
  boolean repeats;

  Part parent;
  private final Map<String, Part> children = new LinkedHashMap<>();
  private final Map<String, Integer> namesakes = new HashMap<>();

  Part(String className, String name) {
    this.className = className;
    this.name = name;
  }

  static Part test(String className, String name, Object handle) {
    Part test = new Part(className, name);
    test.handles.add(handle);
    return test;
  }

  /** Only discovery asks, once, so finding out may spoil the runner. */
  Arrangement arrangement() {
    return Arrangement.WHOLE;
  }

  /** Makes JUnit run these children only, in this order, as far as it can. */
  void keep(List<Part> wanted) throws Exception {}

  /** Undoes {@link #keep} on objects that the project may hand out again. */
  void restore() {}

  /** The error that JUnit put in place of a child that it could not create, or null. */
  Throwable defect(String childName) {
    return null;
  }

  /** Labels of parameter sets may differ between JVMs, so namesakes go by their index instead. */
  final void add(Part child) {
    String stem = stem(child.name).replace('/', '|');
    int earlier = namesakes.getOrDefault(stem, 0);
    namesakes.put(stem, earlier + 1);
    children.put(earlier == 0 ? stem : stem + "[" + earlier, child);
    child.parent = this;
  }

  final boolean isTest() {
    return !handles.isEmpty();
  }

  final List<Part> children() {
    return new ArrayList<>(children.values());
  }

  final Part child(String key) {
    return children.get(key);
  }

  /** The name without parameters. */
  static String stem(String name) {
    int end = 0;
    while (end < name.length() && name.charAt(end) != '[' && name.charAt(end) != '(') {
      end++;
    }
    return name.substring(0, end);
  }

  final Node describe(String framework, String owner, Predicate<Part> selected) {
    return describe(new Address(framework, owner, ""), owner, selected);
  }

  /** A label with an identity hash is another in every JVM, so its set goes by its index. */
  private String suffix() {
    String suffix = name.substring(stem(name).length());
    if (parent.parent != null && suffix.matches("(?s)\\[.*[\\w;]@[0-9a-f]{5,8}\\b.*")) {
      return "[" + parent.parent.children().indexOf(parent) + "]";
    }
    return suffix;
  }

  private Node describe(Address address, String groupClass, Predicate<Part> selected) {
    List<Node> nodes = new ArrayList<>();
    for (Map.Entry<String, Part> entry : children.entrySet()) {
      Part child = entry.getValue();
      Address below =
          new Address(address.framework, address.owner, address.path + "/" + entry.getKey());
      if (!child.isTest()) {
        String ownClass = child.className.equals(className) ? "" : child.className;
        nodes.add(child.describe(below, ownClass, selected));
      } else if (selected.test(child)) {
        nodes.add(Node.unit(child.className, stem(child.name), child.suffix(), below));
      }
    }
    return Node.group(arrangement(), groupClass, nodes);
  }
}
