package dev.flaky.runner.junit;

import dev.flaky.runner.Reflection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.junit.Test;
import org.junit.runner.Runner;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.FrameworkMethod;
import org.junit.runners.model.TestClass;

/** Finds out by trial whether a custom JUnit 4 runner puts its methods in an order of its own. */
final class RunnerOrder {
  /** A runner that shuffles two methods agrees with itself this often only rarely. */
  private static final int TRIALS = 10;

  private RunnerOrder() {}

  /** The supplier makes another runner of the same class. */
  static boolean isItsOwn(Runner runner, Supplier<Runner> twins) {
    if (!(runner instanceof ParentRunner) || runner.getClass().getName().startsWith("org.junit.")) {
      return false;
    }
    ParentRunner<?> parent = (ParentRunner<?>) runner;
    List<Object> actual = methods(Runners.children(parent));
    List<Object> usual = methods(parent.getTestClass().getAnnotatedMethods(Test.class));
    usual.retainAll(actual);
    actual.retainAll(usual);
    if (actual.size() < 2 || (actual.equals(usual) && !sortsAgain(parent))) {
      return false;
    }
    for (int i = 0; i < TRIALS; i++) {
      List<Object> again = methods(Runners.children((ParentRunner<?>) twins.get()));
      again.retainAll(usual);
      if (!again.equals(actual)) {
        return false;
      }
    }
    return true;
  }

  /** For one whose order happens to be JUnit's. One that remembers its list shows nothing. */
  private static boolean sortsAgain(ParentRunner<?> runner) {
    List<FrameworkMethod> found =
        new ArrayList<>(runner.getTestClass().getAnnotatedMethods(Test.class));
    List<Object> usual = computedFrom(found, runner);
    Collections.reverse(found);
    return computedFrom(found, runner).equals(usual)
        && !computedFrom(found.subList(1, found.size()), runner).equals(usual);
  }

  /** What the runner makes of it when JUnit has found these methods. */
  private static List<Object> computedFrom(List<FrameworkMethod> found, ParentRunner<?> runner) {
    TestClass type = runner.getTestClass();
    Map<?, ?> real = Reflection.field(type, TestClass.class, Map.class);
    Map<Object, Object> changed = new LinkedHashMap<>(real);
    changed.put(Test.class, new ArrayList<>(found));
    try {
      setMethods(type, changed);
      return methods((List<?>) Reflection.call(runner, "getChildren"));
    } finally {
      setMethods(type, real);
    }
  }

  private static void setMethods(TestClass type, Map<?, ?> byAnnotation) {
    Reflection.set(type, "methodsForAnnotations", byAnnotation);
    Reflection.set(type, "fMethodsForAnnotations", byAnnotation);
  }

  /** Each once, as some runners have a child for each set of parameters. */
  private static List<Object> methods(List<?> children) {
    Set<Object> methods = new LinkedHashSet<>();
    for (Object child : children) {
      if (child instanceof FrameworkMethod) {
        methods.add(((FrameworkMethod) child).getMethod());
      }
    }
    return new ArrayList<>(methods);
  }
}
