package dev.flaky.runner.junit;

import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Reflection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.junit.experimental.runners.Enclosed;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runners.Parameterized;
import org.junit.runners.ParentRunner;

/** A JUnit 4 runner of other runners: a suite, enclosed classes or parameter sets. */
final class RunnersPart extends Part {
  private final ParentRunner<?> runner;
  private final IdentityHashMap<Part, Runner> runners = new IdentityHashMap<>();
  private final boolean stable;

  RunnersPart(ParentRunner<?> runner, String className, List<Object> children) {
    super(className, className);
    this.runner = runner;
    this.stable = children.equals(Runners.children(runner));
    for (Object each : children) {
      Runner child = (Runner) each;
      String name = child.getDescription().getDisplayName();
      boolean isClass = !name.startsWith("[") && Reflection.find(name) != null;
      Part part = Runners.tree(child, isClass ? name : className);
      runners.put(part, child);
      add(part);
    }
  }

  @Override
  Arrangement arrangement() {
    if (!stable) {
      return Arrangement.WHOLE;
    }
    boolean listed = !(runner instanceof Parameterized || runner instanceof Enclosed);
    if (listed || Declarations.ordersMethods(className)) {
      return Arrangement.DECLARED;
    }
    // A sorter sees descriptions only, so it cannot tell parameter sets of one name apart.
    boolean distinct = new HashSet<>(descriptions(children())).size() == runners.size();
    return distinct ? Arrangement.FREE : Arrangement.FIXED;
  }

  @Override
  void keep(List<Part> wanted) throws NoTestsRemainException {
    if (!stable) {
      return;
    }
    Set<Object> kept = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Part part : wanted) {
      kept.add(runners.get(part));
    }
    runner.filter(new ByIdentity(kept));
    List<Description> order = descriptions(wanted);
    boolean distinct = new HashSet<>(order).size() == order.size();
    runner.sort(WantedOrder.shallowSorter(distinct ? order : new ArrayList<>()));
  }

  private List<Description> descriptions(List<Part> parts) {
    List<Description> descriptions = new ArrayList<>();
    for (Part part : parts) {
      descriptions.add(runners.get(part).getDescription());
    }
    return descriptions;
  }

  /** Drops a child when JUnit hands it over to be filtered, which no name clash can confuse. */
  private static final class ByIdentity extends Filter {
    private final Set<Object> kept;

    ByIdentity(Set<Object> kept) {
      this.kept = kept;
    }

    @Override
    public boolean shouldRun(Description description) {
      return true;
    }

    @Override
    public void apply(Object child) throws NoTestsRemainException {
      if (!kept.contains(child)) {
        throw new NoTestsRemainException();
      }
    }

    @Override
    public String describe() {
      return "the requested runners";
    }
  }
}
