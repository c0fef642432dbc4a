package dev.flaky.runner.junit;

import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Reflection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import junit.extensions.TestDecorator;
import junit.framework.Test;
import junit.framework.TestCase;
import junit.framework.TestSuite;

/** A JUnit 3 suite. It is rearranged in place, so that the decorators around it stay. */
final class SuitePart extends Part {
  private static final String WARNING = "junit.framework.TestSuite$";

  private final TestSuite suite;
  private final List<Test> original;
  private final IdentityHashMap<Part, Test> tests = new IdentityHashMap<>();

  /** What differs when JUnit 4 runs the suite. */
  interface Dialect {
    /** The object by which events name the test. */
    Object handle(Test test);

    /** The tree inside a test that adapts another kind of test, or null. */
    Part adapted(Test test);
  }

  private SuitePart(TestSuite suite, String className, Dialect dialect) {
    super(className, className);
    this.suite = suite;
    this.original = Collections.list(suite.tests());
    for (Test test : original) {
      Part child = of(test, className, dialect);
      tests.put(child, test);
      add(child);
    }
  }

  /** The tree of a class, whose {@code suite()} method may return any kind of test. */
  static Part root(Test test, String className, Dialect dialect) {
    Part part = of(test, className, dialect);
    if (!part.isTest()) {
      return part;
    }
    Part root = new Part(className, className);
    root.add(part);
    return root;
  }

  private static Part of(Test test, String outerClass, Dialect dialect) {
    if (test instanceof TestDecorator) {
      return of(((TestDecorator) test).getTest(), outerClass, dialect);
    }
    if (test instanceof TestSuite) {
      String name = ((TestSuite) test).getName();
      boolean isClass = name != null && Reflection.find(name) != null;
      return new SuitePart((TestSuite) test, isClass ? name : outerClass, dialect);
    }
    Part adapted = dialect.adapted(test);
    if (adapted != null) {
      return adapted;
    }
    String className = isWarning(test) ? outerClass : test.getClass().getName();
    return test(className, name(test), dialect.handle(test));
  }

  static String name(Test test) {
    String name = test instanceof TestCase ? ((TestCase) test).getName() : null;
    return name == null ? "run" : name;
  }

  /** A suite that JUnit made from a class declares nothing; one that was put together does. */
  @Override
  Arrangement arrangement() {
    for (Test test : original) {
      if (!isWarning(test) && !test.getClass().getName().equals(suite.getName())) {
        return Arrangement.DECLARED;
      }
    }
    return Declarations.ordersMethods(className) ? Arrangement.DECLARED : Arrangement.FREE;
  }

  @Override
  void keep(List<Part> wanted) {
    List<Test> kept = new ArrayList<>();
    for (Part part : wanted) {
      kept.add(tests.get(part));
    }
    replaceTests(kept);
  }

  @Override
  void restore() {
    replaceTests(original);
  }

  /** A constructor that throws turns its test into a warning, which names it. */
  @Override
  Throwable defect(String childName) {
    for (Test test : original) {
      if (isWarning(test)) {
        try {
          ((TestCase) test).runBare();
        } catch (Throwable warning) {
          if (String.valueOf(warning.getMessage()).contains(": " + childName + " (")) {
            return warning;
          }
        }
      }
    }
    return null;
  }

  private void replaceTests(List<Test> replacement) {
    Reflection.field(suite, TestSuite.class, List.class).clear();
    for (Test test : replacement) {
      suite.addTest(test);
    }
  }

  private static boolean isWarning(Test test) {
    return test.getClass().getName().startsWith(WARNING);
  }
}
