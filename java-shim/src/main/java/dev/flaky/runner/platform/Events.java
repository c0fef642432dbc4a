package dev.flaky.runner.platform;

import dev.flaky.runner.Reporter;
import dev.flaky.runner.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Ties the launcher's events to the units. Whatever lies below a unit is an invocation of it. */
final class Events implements TestExecutionListener {
  private final List<Unit> units;
  private final Reporter reporter;
  private final Map<String, Unit> byId = new HashMap<>();

  /** The units of each outermost class that has not ended yet. */
  private final Map<String, List<Unit>> byClass = new LinkedHashMap<>();

  /**
   * What an identifier stands for. Without a unit it is a container above, or was not asked for.
   */
  private static final class Subject {
    Unit unit;
    String id = "";
    String invocation = "";
  }

  Events(List<Unit> units, Reporter reporter) {
    this.units = units;
    this.reporter = reporter;
    for (Unit unit : units) {
      byId.put(unit.address.path, unit);
      byClass.putIfAbsent(Ids.top(unit.address.path), new ArrayList<>());
      byClass.get(Ids.top(unit.address.path)).add(unit);
    }
  }

  @Override
  public synchronized void executionStarted(TestIdentifier identifier) {
    Subject subject = subject(identifier);
    if (subject.unit != null && !identifier.isContainer()) {
      reporter.start(subject.unit, subject.invocation);
    }
  }

  @Override
  public synchronized void executionSkipped(TestIdentifier identifier, String reason) {
    Subject subject = subject(identifier);
    if (subject.unit != null) {
      reporter.skipped(subject.unit, subject.invocation);
    } else {
      reporter.settle(below(subject.id), null);
    }
    endIfClass(identifier);
  }

  @Override
  public synchronized void executionFinished(
      TestIdentifier identifier, TestExecutionResult result) {
    Subject subject = subject(identifier);
    boolean passed = result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
    Throwable failure = null;
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      failure = result.getThrowable().orElse(new AssertionError("failed without an exception"));
    }
    if (subject.unit == null) {
      containerFinished(identifier, subject, passed, failure);
    } else if (failure != null) {
      reporter.failed(subject.unit, subject.invocation, failure);
    } else if (!identifier.isContainer()
        || (!subject.unit.isFinished() && byId.containsKey(identifier.getUniqueId()))) {
      if (passed && identifier.isTest()) {
        reporter.passed(subject.unit, subject.invocation);
      } else {
        reporter.skipped(subject.unit, subject.invocation);
      }
    }
    endIfClass(identifier);
  }

  private void containerFinished(
      TestIdentifier identifier, Subject subject, boolean passed, Throwable failure) {
    if (!identifier.isContainer() || (failure == null && !subject.invocation.isEmpty())) {
      return;
    }
    List<Unit> inside = below(subject.id);
    for (Unit unit : inside) {
      if (passed && !unit.isFinished()) {
        reporter.missing(unit);
      }
    }
    if (!reporter.settle(inside, failure) && failure != null) {
      TestSource source = identifier.getSource().orElse(null);
      reporter.fixture(
          source instanceof ClassSource
              ? ((ClassSource) source).getClassName()
              : units.get(units.size() - 1).className,
          failure);
    }
  }

  /** Jupiter initialises a class before it says that the class starts, so we announce it here. */
  private void endIfClass(TestIdentifier identifier) {
    if (byClass.remove(identifier.getUniqueId()) == null) {
      return;
    }
    Iterator<List<Unit>> next = byClass.values().iterator();
    if (next.hasNext()) {
      reporter.enter(next.next().get(0));
    } else {
      reporter.classEnded();
    }
  }

  private List<Unit> below(String id) {
    List<Unit> inside = new ArrayList<>();
    for (Unit unit : byClass.getOrDefault(Ids.top(id), units)) {
      if (unit.address.path.startsWith(id)) {
        inside.add(unit);
      }
    }
    return inside;
  }

  private Subject subject(TestIdentifier identifier) {
    Subject subject = new Subject();
    for (String segment : identifier.getUniqueId().split("/", -1)) {
      if (subject.unit != null || segment.startsWith(Ids.CLASS_INVOCATION)) {
        String value = Ids.value(segment);
        subject.invocation += "[" + (value.startsWith("#") ? value.substring(1) : value) + "]";
      } else {
        subject.id += subject.id.isEmpty() ? segment : "/" + segment;
        subject.unit = byId.get(subject.id);
      }
    }
    return subject;
  }
}
