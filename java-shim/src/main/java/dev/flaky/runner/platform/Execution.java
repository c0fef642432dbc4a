package dev.flaky.runner.platform;

import dev.flaky.runner.Unit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.FilterResult;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.PostDiscoveryFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/**
 * One call of the launcher. As a filter it gets hold of the engine's descriptors after the
 * project's orderers have run, and rearranges them; that works in every version and for most
 * engines.
 */
final class Execution implements PostDiscoveryFilter, Comparator<TestDescriptor> {
  /** Up to here, finding each method costs less than discovering its whole class. */
  private static final int FEW_UNITS = 4;

  private final List<Unit> units;
  private final String engine;

  /** For each wanted unit and the containers above it, by id: when it first comes up. */
  private final Map<String, Integer> ranks = new HashMap<>();

  private boolean arranged;
  private RootStore rootStore;

  Execution(List<Unit> units) {
    this.units = units;
    this.engine = Ids.engine(units.get(0).address.path);
    for (Unit unit : units) {
      String id = unit.address.path;
      while (ranks.putIfAbsent(id, ranks.size()) == null && id.indexOf('/') > 0) {
        id = id.substring(0, id.lastIndexOf('/'));
      }
    }
  }

  Execution keeping(RootStore store) {
    rootStore = engine.equals(Ids.JUPITER) ? store : null;
    return this;
  }

  void run(Session session, LauncherDiscoveryRequestBuilder request, TestExecutionListener events) {
    request.selectors(selectors()).filters(EngineFilter.includeEngines(Ids.value(engine)), this);
    session.launcher().execute(request.build(), events);
  }

  @Override
  public FilterResult apply(TestDescriptor descriptor) {
    if (!arranged) {
      arranged = true;
      arrange(root(descriptor));
      if (rootStore != null) {
        rootStore.carryThrough(root(descriptor), units);
      }
    }
    return FilterResult.includedIf(
        rank(descriptor) < Integer.MAX_VALUE || RootStore.isOurs(descriptor));
  }

  @Override
  public int compare(TestDescriptor a, TestDescriptor b) {
    return Integer.compare(rank(a), rank(b));
  }

  static TestDescriptor root(TestDescriptor descriptor) {
    TestDescriptor root = descriptor;
    while (root.getParent().isPresent()) {
      root = root.getParent().get();
    }
    return root;
  }

  private void arrange(TestDescriptor parent) {
    List<TestDescriptor> discovered = new ArrayList<>(parent.getChildren());
    List<TestDescriptor> sorted = new ArrayList<>(discovered);
    sorted.sort(this);
    boolean moved = !sorted.equals(discovered);
    for (TestDescriptor child : sorted) {
      if (moved) {
        parent.removeChild(child);
        parent.addChild(child);
      }
      arrange(child);
    }
  }

  private int rank(TestDescriptor descriptor) {
    String id = Ids.withoutClassInvocations(descriptor.getUniqueId().toString());
    return ranks.getOrDefault(id, Integer.MAX_VALUE);
  }

  private List<DiscoverySelector> selectors() {
    Map<String, List<Unit>> byOwner = new LinkedHashMap<>();
    for (Unit unit : units) {
      byOwner.putIfAbsent(unit.address.owner, new ArrayList<>());
      byOwner.get(unit.address.owner).add(unit);
    }
    List<DiscoverySelector> selectors = new ArrayList<>();
    for (Map.Entry<String, List<Unit>> owner : byOwner.entrySet()) {
      boolean choosesInvocations = false;
      for (Unit unit : owner.getValue()) {
        choosesInvocations |= !unit.invocations.isEmpty();
      }
      if (owner.getKey().isEmpty() || choosesInvocations || areFewAndPlain(owner.getValue())) {
        for (Unit unit : owner.getValue()) {
          if (unit.invocations.isEmpty()) {
            selectors.add(DiscoverySelectors.selectUniqueId(unit.address.path));
          }
          for (String suffix : unit.invocations) {
            selectors.add(
                DiscoverySelectors.selectUniqueId(Ids.ofInvocation(unit.address.path, suffix)));
          }
        }
      } else {
        selectors.add(DiscoverySelectors.selectClass(owner.getKey()));
      }
    }
    return selectors;
  }

  /** Old versions of Jupiter cannot resolve every id that has parameters or nested classes. */
  private boolean areFewAndPlain(List<Unit> ofOneClass) {
    for (Unit unit : ofOneClass) {
      if (!unit.address.path.endsWith("()]") || unit.address.path.contains("/[nested-")) {
        return false;
      }
    }
    return engine.equals(Ids.JUPITER) && ofOneClass.size() <= FEW_UNITS;
  }
}
