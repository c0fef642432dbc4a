package dev.flaky.runner.platform;

import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reflection;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.MethodSource;

/** Finds the orders that a project declares to Jupiter and Spock. */
final class Orderers {
  private static final String API = "org.junit.jupiter.api.";
  private static final int DEFAULT_RANK = Integer.MAX_VALUE / 2;

  private final Function<String, Optional<String>> parameters;

  Orderers(Function<String, Optional<String>> parameters) {
    this.parameters = parameters;
  }

  Node methods(
      String className, String groupClass, List<TestDescriptor> methods, List<Node> nodes) {
    return group(orderer(className, "TestMethodOrder", "testmethod"), groupClass, methods, nodes);
  }

  /** The outer class is null for top-level classes. */
  Node classes(String outerClass, List<TestDescriptor> classes, List<Node> nodes) {
    return group(orderer(outerClass, "TestClassOrder", "testclass"), "", classes, nodes);
  }

  static boolean spockDeclares(String className) {
    Class<?> type = Reflection.find(className);
    return type != null
        && (Reflection.annotated(type.getAnnotations(), "spock.lang.Stepwise")
            || Arrays.stream(type.getDeclaredMethods())
                .anyMatch(
                    method -> Reflection.annotated(method.getAnnotations(), "spock.lang.Order")));
  }

  private Node group(
      String orderer, String groupClass, List<TestDescriptor> siblings, List<Node> nodes) {
    if (orderer.isEmpty()) {
      return Node.group(Arrangement.FREE, groupClass, inTheBuildsOrder(siblings, nodes));
    }
    if (orderer.startsWith(API) && orderer.endsWith("OrderAnnotation")) {
      return Node.ranked(
          groupClass, nodes, siblings.stream().map(Orderers::rank).collect(Collectors.toList()));
    }
    boolean free = orderer.startsWith(API) && orderer.endsWith("Random");
    return Node.group(free ? Arrangement.FREE : Arrangement.DECLARED, groupClass, nodes);
  }

  /** An order that the build tool gives is where the search starts, and binds nothing. */
  private List<Node> inTheBuildsOrder(List<TestDescriptor> siblings, List<Node> nodes) {
    Optional<String> order = parameters.apply("dev.flaky.orderByName");
    if (!order.isPresent()) {
      return nodes;
    }
    Comparator<Integer> byName = Comparator.comparing(place -> name(siblings.get(place)));
    return IntStream.range(0, nodes.size())
        .boxed()
        .sorted(order.get().startsWith("reverse") ? byName.reversed() : byName)
        .map(nodes::get)
        .collect(Collectors.toList());
  }

  private static String name(TestDescriptor descriptor) {
    TestSource source = descriptor.getSource().orElse(null);
    if (source instanceof MethodSource) {
      MethodSource method = (MethodSource) source;
      return method.getMethodName() + " " + method.getMethodParameterTypes();
    }
    return Describer.className(descriptor);
  }

  /** Nested classes take the orderer of their outer class, as they do from JUnit 6. */
  private String orderer(String className, String annotation, String parameter) {
    Class<?> type = className == null ? null : Reflection.find(className);
    while (type != null) {
      Optional<String> own = value(type, annotation).map(value -> ((Class<?>) value).getName());
      if (own.isPresent() && own.get().startsWith(API) && own.get().endsWith("$Default")) {
        break;
      }
      if (own.isPresent()) {
        return own.get();
      }
      type = Modifier.isStatic(type.getModifiers()) ? null : type.getEnclosingClass();
    }
    String name =
        parameters.apply("junit.jupiter." + parameter + ".order.default").orElse("").trim();
    // Quarkus installs one only to restart less often. It leaves the rest to the project's own.
    boolean isOfQuarkus = name.startsWith("io.quarkus.");
    return isOfQuarkus
        ? parameters.apply("junit.quarkus.orderer.secondary-orderer").orElse("").trim()
        : name;
  }

  private static Integer rank(TestDescriptor descriptor) {
    TestSource source = descriptor.getSource().orElse(null);
    AnnotatedElement element;
    if (source instanceof MethodSource) {
      MethodSource method = (MethodSource) source;
      Class<?> type = Reflection.find(method.getClassName());
      element =
          ReflectionSupport.findMethod(
                  type, method.getMethodName(), method.getMethodParameterTypes())
              .orElse(null);
    } else {
      element = Reflection.find(Describer.className(descriptor));
    }
    return (Integer) value(element, "Order").orElse(DEFAULT_RANK);
  }

  private static Optional<Object> value(AnnotatedElement element, String annotation) {
    Class<?> type = Reflection.find(API + annotation);
    if (type == null || element == null) {
      return Optional.empty();
    }
    return AnnotationSupport.findAnnotation(element, type.asSubclass(Annotation.class))
        .map(found -> Reflection.call(found, Reflection.method(type, "value")));
  }
}
