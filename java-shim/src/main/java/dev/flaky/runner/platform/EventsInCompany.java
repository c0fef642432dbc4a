package dev.flaky.runner.platform;

import dev.flaky.runner.Company;
import dev.flaky.runner.Unit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;

/** Passes the launcher's events on. Each comes on the thread that runs its test or class. */
final class EventsInCompany implements TestExecutionListener {
  private final Company company;
  private final Map<String, Unit> byId = new HashMap<>();

  /** The first unit of each container above the units. */
  private final Map<String, Unit> below = new HashMap<>();

  EventsInCompany(List<Unit> units, Company company) {
    this.company = company;
    for (Unit unit : units) {
      String id = unit.address.path;
      byId.put(id, unit);
      while (id.lastIndexOf('/') > id.indexOf('/')) {
        id = id.substring(0, id.lastIndexOf('/'));
        below.putIfAbsent(id, unit);
      }
    }
  }

  @Override
  public void executionStarted(TestIdentifier identifier) {
    Unit unit = unitOf(identifier);
    if (below.containsKey(identifier.getUniqueId())) {
      company.classBegins(below.get(identifier.getUniqueId()));
    } else if (unit != null && !identifier.isContainer()) {
      String id = identifier.getUniqueId();
      company.begins(unit, suffix -> id.equals(Ids.ofInvocation(unit.address.path, suffix)));
    }
  }

  @Override
  public void executionSkipped(TestIdentifier identifier, String reason) {
    Unit unit = unitOf(identifier);
    if (unit != null) {
      company.ends(unit, true, null, false);
    }
  }

  @Override
  public void executionFinished(TestIdentifier identifier, TestExecutionResult result) {
    Unit unit = unitOf(identifier);
    Throwable failure = null;
    if (result.getStatus() == TestExecutionResult.Status.FAILED) {
      failure = result.getThrowable().orElse(new AssertionError("failed without an exception"));
    }
    if (unit != null && !identifier.isContainer()) {
      company.ends(unit, result.getStatus() == TestExecutionResult.Status.ABORTED, failure, false);
    } else if (failure != null && (unit != null || below.containsKey(identifier.getUniqueId()))) {
      company.classFails(unit != null ? unit : below.get(identifier.getUniqueId()), failure);
    }
  }

  /** Null for a container above the units. */
  private Unit unitOf(TestIdentifier identifier) {
    String id = Ids.withoutClassInvocations(identifier.getUniqueId());
    while (!byId.containsKey(id) && id.indexOf('/') > 0) {
      id = id.substring(0, id.lastIndexOf('/'));
    }
    return byId.get(id);
  }
}
