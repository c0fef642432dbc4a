package dev.flaky.runner.platform;

import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Setup;
import dev.flaky.runner.testng.TestNg;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.LauncherDiscoveryRequest;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Asks the launcher for the tests in the candidates, with the build's filters. */
final class Discovery {
  private final Setup setup;
  private final Session session;
  private final Vintage vintage;
  private final Reporter reporter;
  private final List<PostDiscoveryFilter> tagFilters = new ArrayList<>();
  private final List<TestDescriptor> engines = new ArrayList<>();

  /** The methods of parameterized classes, which the launcher hides once it has filtered them. */
  private final IdentityHashMap<TestDescriptor, List<TestDescriptor>> unpruned =
      new IdentityHashMap<>();

  Discovery(Setup setup, Session session, Vintage vintage, Reporter reporter) {
    this.setup = setup;
    this.session = session;
    this.vintage = vintage;
    this.reporter = reporter;
    if (!setup.all("includeTags").isEmpty()) {
      tagFilters.add(TagFilter.includeTags(setup.all("includeTags")));
    }
    if (!setup.all("excludeTags").isEmpty()) {
      tagFilters.add(TagFilter.excludeTags(setup.all("excludeTags")));
    }
  }

  Node of(List<String> candidates) throws Exception {
    session.launcher();
    LauncherDiscoveryRequest request = request(candidates);
    session.launcher().discover(request);
    Describer describer = new Describer(request.getConfigurationParameters()::get, this::children);
    List<Node> trees = new ArrayList<>();
    for (TestDescriptor engine : engines) {
      trees.add(describe(engine, describer));
      noteParallelMode(engine);
    }
    trees.removeIf(tree -> !tree.hasUnits());
    return trees.size() == 1 ? trees.get(0) : Node.group(Arrangement.FREE, "", trees);
  }

  /** A suite holds other engines. Jupiter's switch only matters for what it calls concurrent. */
  private void noteParallelMode(TestDescriptor top) {
    Set<String> switches = new TreeSet<>();
    Map<String, Optional<String>> byEngine = new HashMap<>();
    for (TestDescriptor each : top.getDescendants()) {
      String id = each.getUniqueId().toString();
      String engine = Ids.innermostEngine(id);
      Optional<String> name =
          byEngine.computeIfAbsent(engine, key -> Optional.ofNullable(session.parallelSwitch(key)));
      if (name.isPresent() && (!engine.equals(Ids.JUPITER) || Locks.isConcurrent(each))) {
        switches.add(name.get() + "=true");
      }
    }
    boolean isJupiter = top.getUniqueId().toString().equals(Ids.JUPITER);
    switches.forEach(setting -> reporter.parallel(setting, isJupiter));
  }

  private Node describe(TestDescriptor engine, Describer describer) throws Exception {
    String id = engine.getUniqueId().toString();
    if (id.equals(Ids.TESTNG)) {
      List<String> classes =
          engine.getChildren().stream().map(Describer::className).collect(Collectors.toList());
      return new TestNg(setup, reporter).discover(classes);
    }
    if (id.equals(Ids.VINTAGE_ENGINE)) {
      List<Node> classes = new ArrayList<>();
      for (TestDescriptor runner : engine.getChildren()) {
        String segment = runner.getUniqueId().toString().substring(id.length() + 1);
        classes.add(vintage.describe(runner, Ids.value(segment)));
      }
      return Node.group(Arrangement.FREE, "", classes);
    }
    return describer.engine(engine);
  }

  private LauncherDiscoveryRequest request(List<String> classes) {
    List<DiscoverySelector> selectors = new ArrayList<>();
    for (String name : classes) {
      selectors.add(DiscoverySelectors.selectClass(name));
    }
    for (String folder : setup.all("definitions")) {
      selectors.add(DiscoverySelectors.selectDirectory(folder));
    }
    PostDiscoveryFilter recorder = this::record;
    LauncherDiscoveryRequestBuilder request =
        session.withModes(session.request()).selectors(selectors).filters(recorder);
    tagFilters.forEach(filter -> request.filters(filter));
    if (!setup.all("includeEngine").isEmpty()) {
      request.filters(EngineFilter.includeEngines(setup.all("includeEngine")));
    }
    if (!setup.all("excludeEngine").isEmpty()) {
      request.filters(EngineFilter.excludeEngines(setup.all("excludeEngine")));
    }
    return request.build();
  }

  /** A filter is the one place where the launcher shows the engines' own descriptors. */
  private FilterResult record(TestDescriptor descriptor) {
    TestDescriptor root = Execution.root(descriptor);
    if (!unpruned.containsKey(root)) {
      engines.add(root);
      root.accept(each -> unpruned.put(each, new ArrayList<>(each.getChildren())));
    }
    return FilterResult.included("");
  }

  private List<TestDescriptor> children(TestDescriptor parent) {
    List<TestDescriptor> children = new ArrayList<>(parent.getChildren());
    if (children.isEmpty()) {
      for (TestDescriptor hidden : unpruned.getOrDefault(parent, Collections.emptyList())) {
        if (!unpruned.get(hidden).isEmpty()
            || tagFilters.stream().allMatch(filter -> filter.apply(hidden).included())) {
          children.add(hidden);
        }
      }
    }
    return children;
  }
}
