package dev.flaky.runner.junit;

import dev.flaky.runner.Address;
import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Framework;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reflection;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Unit;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import junit.framework.AssertionFailedError;
import junit.framework.Test;
import junit.framework.TestListener;
import junit.framework.TestResult;
import junit.framework.TestSuite;

/** JUnit 3, in a project that has no JUnit 4 to run it. */
public final class JUnit3 implements Framework {
  public static final String NAME = "junit3";

  private final Reporter reporter;

  public JUnit3(Reporter reporter) {
    this.reporter = reporter;
  }

  @Override
  public Node discover(List<String> candidates) {
    List<Node> classes = new ArrayList<>();
    for (String name : candidates) {
      try {
        Class<?> type = Reflection.load(name);
        if (Declarations.isJUnit3(type)) {
          classes.add(
              SuitePart.root(suite(type), name, new Plain()).describe(NAME, name, any -> true));
        }
      } catch (ClassNotFoundException | RuntimeException | LinkageError thrown) {
        reporter.unloadable(name, thrown);
      }
    }
    return Node.group(Arrangement.FREE, "", classes);
  }

  @Override
  public boolean joins(Address previous, Address next) {
    return previous.owner.equals(next.owner);
  }

  @Override
  public void run(List<Unit> units) throws Exception {
    String owner = units.get(0).address.owner;
    Test suite = suite(Reflection.load(owner));
    Visit visit = new Visit(SuitePart.root(suite, owner, new Plain()), units, reporter);
    try {
      if (visit.arrange()) {
        TestResult result = new TestResult();
        result.addListener(new Events(visit, owner));
        suite.run(result);
      }
      visit.end();
    } finally {
      visit.restore();
    }
  }

  private static Test suite(Class<?> type) {
    Method suite = Declarations.suiteMethod(type);
    return suite == null ? new TestSuite(type) : (Test) Reflection.call(null, suite);
  }

  private static final class Plain implements SuitePart.Dialect {
    @Override
    public Object handle(Test test) {
      return test;
    }

    @Override
    public Part adapted(Test test) {
      return null;
    }
  }

  private static final class Events implements TestListener {
    private final Visit visit;
    private final String owner;

    Events(Visit visit, String owner) {
      this.visit = visit;
      this.owner = owner;
    }

    @Override
    public void startTest(Test test) {
      visit.started(test, test.getClass().getName(), SuitePart.name(test));
    }

    @Override
    public void addError(Test test, Throwable thrown) {
      visit.failed(owner, thrown);
    }

    @Override
    public void addFailure(Test test, AssertionFailedError thrown) {
      visit.failed(owner, thrown);
    }

    @Override
    public void endTest(Test test) {
      visit.finished(test);
    }
  }
}
