package dev.flaky.runner.testng;

import dev.flaky.runner.Company;
import dev.flaky.runner.Unit;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;

/** Passes TestNG's events on. It does not say for which test it runs a set-up or a tear-down. */
final class EventsInCompany implements IInvokedMethodListener {
  private final Selection selection;
  private final Company company;

  EventsInCompany(Selection selection, Company company) {
    this.selection = selection;
    this.company = company;
  }

  @Override
  public void beforeInvocation(IInvokedMethod invoked, ITestResult result) {
    ITestNGMethod method = invoked.getTestMethod();
    Unit unit = unitOf(invoked);
    if (unit != null && invoked.isTestMethod()) {
      company.begins(unit);
    } else if (unit != null && isSetUp(method)) {
      company.classBegins(unit);
    }
  }

  @Override
  public void afterInvocation(IInvokedMethod invoked, ITestResult result) {
    ITestNGMethod method = invoked.getTestMethod();
    Unit unit = unitOf(invoked);
    boolean failed =
        result.getStatus() == ITestResult.FAILURE
            && !(result.getThrowable() instanceof SkipException);
    if (unit != null && invoked.isTestMethod()) {
      boolean wasSkipped = !failed && result.getStatus() != ITestResult.SUCCESS;
      boolean hasATearDown = method.getTestClass().getAfterTestMethods().length > 0;
      company.ends(unit, wasSkipped, failed ? result.getThrowable() : null, hasATearDown);
    } else if (unit != null && failed && isSetUp(method)) {
      company.classFails(unit, result.getThrowable());
    }
  }

  private static boolean isSetUp(ITestNGMethod method) {
    return method.isBeforeClassConfiguration() || method.isBeforeMethodConfiguration();
  }

  /** For a set-up, the last unit of its class, which of a pair is the victim. */
  private Unit unitOf(IInvokedMethod invoked) {
    ITestNGMethod method = invoked.getTestMethod();
    if (invoked.isTestMethod()) {
      int index = selection.index(method);
      return index < 0 ? null : selection.units.get(index);
    }
    Unit last = null;
    for (Unit unit : selection.units) {
      last = unit.className.equals(Selection.className(method)) ? unit : last;
    }
    return last;
  }
}
