package dev.flaky.runner.platform;

import dev.flaky.runner.Node;
import dev.flaky.runner.Reflection;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Unit;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/**
 * Kotest sets the whole project up in each call of the launcher, and sorts the specs itself. So it
 * gets one call, and an extension whose sorted list is our order, repeats included.
 */
final class Kotest implements TestExecutionListener {
  private static final String EXTENSION = "io.kotest.core.extensions.Extension";
  private static final String SORTER = "io.kotest.core.extensions.SpecExecutionOrderExtension";

  private final List<Unit> units;
  private final Reporter reporter;
  private int place;
  private Events current;
  private boolean hasItsSorter;

  Kotest(List<Unit> units, Reporter reporter) {
    this.units = units;
    this.reporter = reporter;
    current = new Events(units.subList(0, 1), reporter);
  }

  /** As Kotest runs them: by name, within the ranks that {@code @Order} gives. */
  static Node describe(TestDescriptor engine, Function<TestDescriptor, Node> describer) {
    List<TestDescriptor> specs = new ArrayList<>(engine.getChildren());
    specs.sort(Comparator.comparing(Kotest::rank).thenComparing(Describer::className));
    return Node.ranked(
        "",
        specs.stream().map(describer).collect(Collectors.toList()),
        specs.stream().map(Kotest::rank).collect(Collectors.toList()));
  }

  private static int rank(TestDescriptor spec) {
    for (Annotation annotation : Reflection.find(Describer.className(spec)).getAnnotations()) {
      if (annotation.annotationType().getName().equals("io.kotest.core.spec.Order")) {
        return (Integer) Reflection.call(annotation, "value");
      }
    }
    return Integer.MAX_VALUE;
  }

  void run(Session session) {
    LauncherDiscoveryRequestBuilder request = session.request();
    units.stream()
        .map(unit -> unit.address.owner)
        .distinct()
        .forEach(spec -> request.selectors(DiscoverySelectors.selectClass(spec)));
    PostDiscoveryFilter installer = this::install;
    request.filters(EngineFilter.includeEngines(Ids.value(Ids.KOTEST)), installer);
    session.launcher().execute(request.build(), this);
  }

  private FilterResult install(TestDescriptor descriptor) {
    TestDescriptor engine = Execution.root(descriptor);
    if (!hasItsSorter) {
      hasItsSorter = true;
      if (Reflection.method(engine.getClass(), "getExtensions") != null) {
        List<Object> extensions =
            new ArrayList<>((List<?>) Reflection.call(engine, "getExtensions"));
        extensions.add(sorter());
        Reflection.set(engine, "extensions", extensions);
      } else {
        addToTheRegistryOfVersion5(engine);
      }
    }
    return FilterResult.included("");
  }

  private void addToTheRegistryOfVersion5(TestDescriptor engine) {
    Class<?> type = Reflection.find("io.kotest.core.config.ProjectConfiguration");
    Object registry =
        Reflection.call(Reflection.field(engine, engine.getClass(), type), "getRegistry");
    Class<?> extension = Reflection.find(EXTENSION);
    Reflection.call(registry, Reflection.method(registry.getClass(), "add", extension), sorter());
  }

  private Object sorter() {
    Object identity = new Object();
    InvocationHandler handler =
        (proxy, method, arguments) ->
            method.getName().equals("sort")
                ? inOurOrder((List<?>) arguments[0])
                : method.invoke(identity, arguments);
    // In version 5 the one does not extend the other.
    Class<?>[] types = {Reflection.find(SORTER), Reflection.find(EXTENSION)};
    return Proxy.newProxyInstance(types[0].getClassLoader(), types, handler);
  }

  private List<Object> inOurOrder(List<?> specs) {
    Map<String, Object> byClass = new HashMap<>();
    for (Object spec : specs) {
      Object type = Reflection.call(Reflection.call(spec, "getKclass"), "getJClass");
      byClass.put(((Class<?>) type).getName(), spec);
    }
    return units.stream()
        .map(unit -> byClass.get(unit.address.owner))
        .filter(Objects::nonNull)
        .collect(Collectors.toList());
  }

  @Override
  public synchronized void executionStarted(TestIdentifier identifier) {
    moveTo(identifier);
    current.executionStarted(identifier);
  }

  @Override
  public synchronized void executionSkipped(TestIdentifier identifier, String reason) {
    moveTo(identifier);
    current.executionSkipped(identifier, reason);
    leave(identifier);
  }

  @Override
  public synchronized void executionFinished(
      TestIdentifier identifier, TestExecutionResult result) {
    if (identifier.getUniqueId().equals(Ids.KOTEST)) {
      current =
          new Events(units.subList(Math.min(place, units.size() - 1), units.size()), reporter);
    }
    current.executionFinished(identifier, result);
    leave(identifier);
  }

  /** Kotest passes over some specs without a word. */
  private void moveTo(TestIdentifier identifier) {
    for (int next = place; next < units.size(); next++) {
      if (units.get(next).address.path.equals(identifier.getUniqueId())) {
        if (next > place) {
          reporter.settle(units.subList(place, next), null);
          begin(next);
        }
        return;
      }
    }
  }

  private void leave(TestIdentifier identifier) {
    if (place + 1 < units.size()
        && units.get(place).address.path.equals(identifier.getUniqueId())) {
      begin(place + 1);
    }
  }

  private void begin(int next) {
    place = next;
    current = new Events(Collections.singletonList(units.get(place)), reporter);
    reporter.enter(units.get(place));
  }
}
