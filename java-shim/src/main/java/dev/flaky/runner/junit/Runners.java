package dev.flaky.runner.junit;

import dev.flaky.runner.Reflection;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import junit.framework.JUnit4TestAdapter;
import junit.framework.Test;
import org.junit.internal.builders.IgnoredClassRunner;
import org.junit.internal.runners.JUnit38ClassRunner;
import org.junit.runner.Describable;
import org.junit.runner.Description;
import org.junit.runner.Runner;
import org.junit.runners.ParentRunner;

/** Sees what kind of JUnit 4 runner a class has, and builds the tree that suits it. */
final class Runners implements SuitePart.Dialect {
  private Runners() {}

  static Part tree(Runner runner, String className) {
    if (runner instanceof IgnoredClassRunner) {
      return new Part(className, className);
    }
    if (runner instanceof JUnit38ClassRunner) {
      Test test = Reflection.field(runner, JUnit38ClassRunner.class, Test.class);
      return SuitePart.root(test, className, new Runners());
    }
    if (runner instanceof ParentRunner) {
      List<Object> children = children((ParentRunner<?>) runner);
      if (!children.isEmpty() && children.get(0) instanceof Runner) {
        return new RunnersPart((ParentRunner<?>) runner, className, children);
      }
    }
    return new MethodsPart(runner, className);
  }

  /** Methods or runners, after any filter that the runner applied to itself. */
  static List<Object> children(ParentRunner<?> runner) {
    return new ArrayList<>(
        (Collection<?>)
            Reflection.call(runner, Reflection.method(ParentRunner.class, "getFilteredChildren")));
  }

  /** JUnit's own accessors use a pattern that old versions fail to match across line breaks. */
  static String name(Description test) {
    String display = test.getDisplayName();
    int open = opening(display);
    return open < 0 ? display : display.substring(0, open);
  }

  static String className(Description test) {
    String display = test.getDisplayName();
    int open = opening(display);
    return open < 0 ? display : display.substring(open + 1, display.length() - 1);
  }

  private static int opening(String display) {
    return display.endsWith(")") ? display.lastIndexOf('(') : -1;
  }

  @Override
  public Object handle(Test test) {
    if (test instanceof Describable) {
      return ((Describable) test).getDescription();
    }
    Description described = new JUnit38ClassRunner(test).getDescription();
    return described.getMethodName() != null
        ? described
        : Description.createTestDescription(test.getClass(), test.toString());
  }

  @Override
  public Part adapted(Test test) {
    if (!(test instanceof JUnit4TestAdapter)) {
      return null;
    }
    Runner runner = Reflection.field(test, JUnit4TestAdapter.class, Runner.class);
    return tree(runner, ((JUnit4TestAdapter) test).getTestClass().getName());
  }
}
