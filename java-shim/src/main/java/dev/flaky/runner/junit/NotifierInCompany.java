package dev.flaky.runner.junit;

import dev.flaky.runner.Company;
import dev.flaky.runner.Unit;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.runner.Description;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunNotifier;

/** Passes the events of one class on. A listener would be called under a lock, and this is not. */
final class NotifierInCompany extends RunNotifier {
  private final Visit visit;
  private final Unit first;
  private final Company company;
  private final Map<Description, Throwable> failures = new ConcurrentHashMap<>();
  private final Set<Description> skipped = ConcurrentHashMap.newKeySet();

  NotifierInCompany(Visit visit, Unit first, Company company) {
    this.visit = visit;
    this.first = first;
    this.company = company;
  }

  @Override
  public void fireTestStarted(Description test) {
    if (visit.unitOf(test) != null) {
      company.begins(visit.unitOf(test));
    }
  }

  @Override
  public void fireTestFailure(Failure failure) {
    if (failure.getDescription().getMethodName() == null) {
      company.classFails(first, failure.getException());
    } else {
      failures.putIfAbsent(failure.getDescription(), failure.getException());
    }
  }

  @Override
  public void fireTestAssumptionFailed(Failure failure) {
    skipped.add(failure.getDescription());
  }

  @Override
  public void fireTestFinished(Description test) {
    if (visit.unitOf(test) != null) {
      company.ends(visit.unitOf(test), skipped.remove(test), failures.remove(test), false);
    }
  }
}
