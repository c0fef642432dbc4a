package dev.flaky.runner.junit;

import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Reflection;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.internal.runners.ErrorReportingRunner;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.Runner;
import org.junit.runner.manipulation.Filterable;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runner.manipulation.Sortable;
import org.junit.runner.manipulation.Sorter;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.ParentRunner;

/** A JUnit 4 runner of test methods: JUnit's own, or a custom one that may not sort or filter. */
final class MethodsPart extends Part {
  /** Deep enough for runners that wrap JUnit's own in two layers, as Mockito's does. */
  private static final int DELEGATE_DEPTH = 3;

  private final Runner runner;
  private final Map<Description, Part> tests = new LinkedHashMap<>();

  MethodsPart(Runner runner, String className) {
    super(className, className);
    this.runner = runner;
    if (runner instanceof ParentRunner) {
      Method describe = Reflection.method(ParentRunner.class, "describeChild", Object.class);
      for (Object child : Runners.children((ParentRunner<?>) runner)) {
        addTest((Description) Reflection.call(runner, describe, child));
      }
      addInvocations();
    } else {
      for (Description leaf : leaves(runner.getDescription())) {
        addTest(leaf);
      }
    }
  }

  @Override
  Arrangement arrangement() {

    if (!filters()) {
      return Arrangement.WHOLE;
    }
    if (Declarations.ordersMethods(className) || RunnerOrder.isItsOwn(runner, this::twin)) {
      return Arrangement.DECLARED;
    }
    return sorts() ? Arrangement.FREE : Arrangement.FIXED;
  }

  @Override
  void keep(List<Part> wanted) {
    List<Description> order = new ArrayList<>();
    for (Part test : wanted) {
      for (Object handle : test.handles) {
        order.add((Description) handle);
      }
    }
    WantedOrder wantedOrder = new WantedOrder(order);
    // Some runners check less once they are filtered, so a whole class is left as it is.
    if (wanted.size() < tests.size()) {
      filter(runner, wantedOrder);
    }
    if (!wanted.equals(children())) {
      sort(runner, wantedOrder);
    }
  }

  @Override
  Throwable defect(String childName) {
    List<Throwable> errors = new ArrayList<>();
    if (runner instanceof ErrorReportingRunner) {
      RunNotifier notifier = new RunNotifier();
      notifier.addListener(
          new RunListener() {
            @Override
            public void testFailure(Failure failure) {
              errors.add(failure.getException());
            }
          });
      runner.run(notifier);
    }
    return errors.isEmpty() ? null : errors.get(0);
  }

  private void addTest(Description description) {
    if (tests.containsKey(description)) {
      tests.get(description).repeats = true;
      return;
    }
    String name = Runners.name(description);
    String declared = Runners.className(description);
    boolean elsewhere =
        !declared.equals(className)
            && !declared.startsWith("org.junit.")
            && Reflection.find(declared) != null;
    // A runner that describes no tests is one unit, named after its class.
    String method = name.equals(className) ? name.substring(name.lastIndexOf('.') + 1) : name;
    Part test = test(elsewhere ? declared : className, method, description);
    if (description.isSuite()) {
      test.handles.addAll(leaves(description));
    }
    tests.put(description, test);
    add(test);
  }

  /**
   * Runners that parameterize a method list its invocations in a container of the method's name.
   */
  private void addInvocations() {
    for (Description container : runner.getDescription().getChildren()) {
      Part test = container.isSuite() ? child(container.getDisplayName()) : null;
      if (test != null && test.handles.size() == 1) {
        test.handles.addAll(leaves(container));
      }
    }
  }

  /** Custom runners claim more than they do, so they are tried. */
  private boolean sorts() {
    if (runner instanceof ParentRunner) {
      return true;
    }
    List<Description> reversed = new ArrayList<>(tests.keySet());
    Collections.reverse(reversed);
    Runner trial = twin();
    return runner.getDescription().getChildren().size() == tests.size()
        && sort(trial, new WantedOrder(reversed))
        && leaves(trial.getDescription()).equals(reversed);
  }

  private boolean filters() {
    if (runner instanceof ParentRunner) {
      return true;
    }
    List<Description> first = new ArrayList<>(tests.keySet()).subList(0, 1);
    Runner trial = twin();
    return filter(trial, new WantedOrder(first)) && leaves(trial.getDescription()).equals(first);
  }

  /** A runner that has not described itself yet, since some do that only once. */
  private Runner twin() {
    Class<?> type = Reflection.find(className);
    Runner twin = type == null ? runner : Request.aClass(type).getRunner();
    return twin.getClass() == runner.getClass() ? twin : runner;
  }

  private static boolean filter(Runner runner, WantedOrder wantedOrder) {
    try {
      if (runner instanceof Filterable) {
        ((Filterable) runner).filter(wantedOrder);
        return true;
      }
      return false;
    } catch (NoTestsRemainException refused) {
      return false;
    }
  }

  private static boolean sort(Runner runner, WantedOrder wantedOrder) {
    Sortable sortable = sortable(runner, DELEGATE_DEPTH);
    if (sortable != null) {
      sortable.sort(new Sorter(wantedOrder));
    }
    return sortable != null;
  }

  /** The runner itself, or the one that it delegates to. */
  private static Sortable sortable(Object candidate, int depth) {
    if (candidate instanceof Sortable) {
      return (Sortable) candidate;
    }
    if (depth == 0 || !(candidate instanceof Runner || candidate instanceof Filterable)) {
      return null;
    }
    for (Class<?> owner = candidate.getClass();
        owner != Object.class;
        owner = owner.getSuperclass()) {
      for (Object value : Reflection.fields(candidate, owner)) {
        Sortable found = sortable(value, depth - 1);
        if (found != null) {
          return found;
        }
      }
    }
    return null;
  }

  private static List<Description> leaves(Description description) {
    List<Description> leaves = new ArrayList<>();
    for (Description child : description.getChildren()) {
      leaves.addAll(leaves(child));
    }
    if (leaves.isEmpty()) {
      leaves.add(description);
    }
    return leaves;
  }
}
