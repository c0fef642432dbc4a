package dev.flaky.runner.platform;

import dev.flaky.runner.Address;
import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reflection;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;

/** Turns an engine's descriptors into groups and units. */
final class Describer {
  private final Orderers orderers;
  private final Function<TestDescriptor, List<TestDescriptor>> childrenOf;

  Describer(
      Function<String, Optional<String>> parameters,
      Function<TestDescriptor, List<TestDescriptor>> childrenOf) {
    this.orderers = new Orderers(parameters);
    this.childrenOf = childrenOf;
  }

  Node engine(TestDescriptor engine) {
    if (engine.getUniqueId().toString().equals(Ids.KOTEST)) {
      return Kotest.describe(engine, spec -> describe(spec, className(spec), className(spec)));
    }
    List<TestDescriptor> classes = new ArrayList<>(engine.getChildren());
    List<Node> nodes = new ArrayList<>();
    for (TestDescriptor top : classes) {
      nodes.add(describe(top, className(top), className(top)));
    }
    if (isJupiter(engine)) {
      return orderers.classes(null, classes, nodes);
    }
    Node group = Node.group(Arrangement.FREE, "", nodes);
    return Ids.keepsClassOrder(engine.getUniqueId().toString()) ? group : group.inItsOwnOrder();
  }

  /** A suite has parameters of its own, which Jupiter's descriptor knows. */
  @SuppressWarnings("unchecked")
  private Node jupiterInASuite(TestDescriptor engine, String owner) {
    Object configuration = Reflection.call(engine, "getConfiguration");
    Method parameter =
        Reflection.method(configuration.getClass(), "getRawConfigurationParameter", String.class);
    Describer inside =
        new Describer(
            name -> (Optional<String>) Reflection.call(configuration, parameter, name), childrenOf);
    List<TestDescriptor> classes = childrenOf.apply(engine);
    List<Node> nodes = new ArrayList<>();
    classes.forEach(top -> nodes.add(inside.describe(top, owner, className(top))));
    return inside.orderers.classes(null, classes, nodes);
  }

  /** Empty unless the descriptor stands for a class. */
  static String className(TestDescriptor descriptor) {
    TestSource source = descriptor.getSource().orElse(null);
    return source instanceof ClassSource ? ((ClassSource) source).getClassName() : "";
  }

  private Node describe(TestDescriptor descriptor, String owner, String outerClass) {
    String own = className(descriptor);
    String className = own.isEmpty() ? outerClass : own;
    List<TestDescriptor> children = childrenOf.apply(descriptor);
    if (children.isEmpty() && (descriptor.isTest() || descriptor.mayRegisterTests())) {
      Node unit = unit(descriptor, owner, className);
      // A parameterized class hides its methods, which then lead to no engine.
      if (isJupiter(descriptor) && Session.hasParallelMode() && isOfAnEngine(descriptor)) {
        Locks.addTo(unit, descriptor);
      }
      return own.isEmpty() ? unit : Node.group(Arrangement.WHOLE, own, Arrays.asList(unit));
    }
    if (descriptor.getUniqueId().toString().endsWith(Ids.JUPITER)) {
      return jupiterInASuite(descriptor, owner);
    }
    Function<List<TestDescriptor>, List<Node>> nodes =
        some ->
            some.stream()
                .map(each -> describe(each, owner, className))
                .collect(Collectors.toList());
    if (!isJupiter(descriptor)) {
      return Node.group(arrangement(descriptor, own), own, nodes.apply(children));
    }
    List<TestDescriptor> methods = new ArrayList<>();
    List<TestDescriptor> nested = new ArrayList<>();
    children.forEach(child -> (className(child).isEmpty() ? methods : nested).add(child));
    if (nested.isEmpty()) {
      return orderers.methods(own, own, methods, nodes.apply(methods));
    }
    // Jupiter runs a class's own methods before its nested classes.
    Node first = orderers.methods(own, "", methods, nodes.apply(methods));
    Node then = orderers.classes(own, nested, nodes.apply(nested));
    Arrangement both = first.isDeclared() ? Arrangement.DECLARED : Arrangement.FIXED;
    return Node.group(both, own, Arrays.asList(first, then));
  }

  /**
   * Engines built on the Platform's own executor run children in the order that we give them, and
   * so does jqwik. A suite runs its engines one after the other.
   */
  private static Arrangement arrangement(TestDescriptor container, String className) {
    String engine = Ids.innermostEngine(container.getUniqueId().toString());
    if (engine.equals(Ids.SUITE)
        || container.getUniqueId().toString().endsWith(Ids.VINTAGE_ENGINE)) {
      return Arrangement.FIXED;
    }
    if (!(container instanceof org.junit.platform.engine.support.hierarchical.Node)
        && !engine.equals(Ids.JQWIK)) {
      return Arrangement.WHOLE;
    }
    return Orderers.spockDeclares(className) ? Arrangement.DECLARED : Arrangement.FREE;
  }

  private static Node unit(TestDescriptor descriptor, String owner, String className) {
    Address address = new Address(Platform.NAME, owner, descriptor.getUniqueId().toString());
    TestSource source = descriptor.getSource().orElse(null);
    if (source instanceof MethodSource) {
      MethodSource method = (MethodSource) source;
      String holder = className.isEmpty() ? method.getClassName() : className;
      return Node.unit(holder, method.getMethodName(), parameters(method), address);
    }
    String holder = className.isEmpty() ? Ids.value(Ids.engine(address.path)) : className;
    String name = source instanceof ClassSource ? simple(className) : descriptor.getDisplayName();
    return Node.unit(holder, name, "", address);
  }

  /** As in the build's reports: simple names, and nothing for a method without parameters. */
  private static String parameters(MethodSource method) {
    String types = method.getMethodParameterTypes();
    if (types == null || types.isEmpty()) {
      return "";
    }
    return Arrays.stream(types.split(",", -1))
        .map(type -> simple(type.trim()))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static String simple(String binaryName) {
    if (binaryName.startsWith("[")) {
      Class<?> array = Reflection.find(binaryName);
      return array == null ? binaryName : array.getSimpleName();
    }
    return binaryName.substring(
        Math.max(binaryName.lastIndexOf('.'), binaryName.lastIndexOf('$')) + 1);
  }

  private static boolean isOfAnEngine(TestDescriptor descriptor) {
    return Execution.root(descriptor).getUniqueId().toString().equals(Ids.JUPITER);
  }

  private static boolean isJupiter(TestDescriptor descriptor) {
    return Ids.innermostEngine(descriptor.getUniqueId().toString()).equals(Ids.JUPITER);
  }
}
