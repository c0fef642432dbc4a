package dev.flaky.runner.testng;

import dev.flaky.runner.Reflection;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Unit;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;

/**
 * Ties TestNG's events to the units. TestNG gives a test's result before its tear-down, so the
 * result is held until something else begins.
 */
final class Events implements ITestListener, IInvokedMethodListener {
  private static final String WHOLE_SUITE = "";

  private final Selection selection;
  private final Reporter reporter;
  private final Map<String, Integer> invocations = new HashMap<>();

  /** What class-level and wider set-up threw, by class. TestNG merely skips the tests after it. */
  private final Map<String, Throwable> brokenClasses = new HashMap<>();

  private final Set<String> unsuccessful = new HashSet<>();
  private String currentClass;
  private Throwable brokenSetUp;
  private Unit unit;
  private String invocation = "";
  private boolean decided;
  private boolean skipped;
  private Throwable failure;

  Events(Selection selection, Reporter reporter) {
    this.selection = selection;
    this.reporter = reporter;
    this.currentClass = selection.units.get(0).className;
  }

  @Override
  public synchronized void beforeInvocation(IInvokedMethod invoked, ITestResult result) {
    ITestNGMethod method = invoked.getTestMethod();
    if (invoked.isTestMethod() && selection.lacks(method, unsuccessful)) {
      throw new SkipException("a method that it depends on did not pass");
    }
    if (invoked.isTestMethod() || method.isAfterMethodConfiguration()) {
      return;
    }
    if (decided) {
      flush();
    }
    if (method.isBeforeClassConfiguration() || method.isBeforeMethodConfiguration()) {
      enter(Selection.className(method));
    }
  }

  @Override
  public synchronized void afterInvocation(IInvokedMethod invoked, ITestResult result) {
    ITestNGMethod method = invoked.getTestMethod();
    Throwable thrown = result.getThrowable();
    if (invoked.isTestMethod()
        || result.getStatus() != ITestResult.FAILURE
        || thrown == null
        || thrown instanceof SkipException) {
      return;
    }
    String className = Selection.className(method);
    if (method.isAfterMethodConfiguration() && unit != null) {
      failure = failure == null ? thrown : failure;
    } else if (method.isBeforeMethodConfiguration()) {
      brokenSetUp = thrown;
    } else if (method.isBeforeClassConfiguration() || method.isBeforeGroupsConfiguration()) {
      brokenClasses.putIfAbsent(className, thrown);
    } else if (method.isBeforeSuiteConfiguration() || method.isBeforeTestConfiguration()) {
      brokenClasses.putIfAbsent(WHOLE_SUITE, thrown);
    } else {
      reporter.fixture(className, thrown);
    }
  }

  @Override
  public synchronized void onTestStart(ITestResult result) {
    flush();
    ITestNGMethod method = result.getMethod();
    int index = selection.index(method);
    if (index >= 0) {
      enter(Selection.className(method));
      unit = selection.units.get(index);
      int instance = Selection.instance(method);
      invocation = instance == 0 ? "" : "[" + instance + "]";
      List<String> chosen = selection.chosenInvocations(method);
      if (result.getParameters().length > 0
          || method.getInvocationCount() > 1
          || !chosen.isEmpty()) {
        int count = invocations.getOrDefault(index + invocation, 0) + 1;
        invocations.put(index + invocation, count);
        invocation += count <= chosen.size() ? chosen.get(count - 1) : "[" + count + "]";
      }
      reporter.start(unit, invocation);
    }
  }

  @Override
  public void onTestSuccess(ITestResult result) {
    decide(result, false, null);
  }

  @Override
  public void onTestFailure(ITestResult result) {
    Throwable thrown = result.getThrowable();
    decide(
        result, false, thrown != null ? thrown : new AssertionError("failed without an exception"));
  }

  @Override
  public void onTestFailedButWithinSuccessPercentage(ITestResult result) {
    decide(result, false, null);
  }

  /** A retry must hide nothing, and neither must a set-up that failed. */
  @Override
  public synchronized void onTestSkipped(ITestResult result) {
    Method retried = Reflection.method(ITestResult.class, "wasRetried");
    Throwable cause = brokenSetUp;
    if (retried != null && (Boolean) Reflection.call(result, retried)) {
      cause = result.getThrowable();
    } else if (cause == null) {
      cause =
          brokenClasses.getOrDefault(
              Selection.className(result.getMethod()), brokenClasses.get(WHOLE_SUITE));
    }
    brokenSetUp = null;
    decide(result, true, cause);
  }

  @Override
  public void onStart(ITestContext context) {}

  @Override
  public synchronized void onFinish(ITestContext context) {
    flush();
  }

  synchronized void end() {
    flush();
  }

  private synchronized void decide(ITestResult result, boolean wasSkipped, Throwable thrown) {
    // Some versions skip a test without starting it.
    if (unit == null || decided) {
      onTestStart(result);
    }
    decided = true;
    skipped = wasSkipped || selection.lacks(result.getMethod(), unsuccessful);
    if (thrown != null && !(thrown instanceof SkipException)) {
      failure = thrown;
    }
    if (skipped || thrown != null) {
      unsuccessful.add(Dependencies.key(result.getMethod()));
    } else if (invocation.isEmpty()) {
      // A retry passed.
      unsuccessful.remove(Dependencies.key(result.getMethod()));
    }
  }

  private void flush() {
    if (unit != null && decided) {
      if (failure != null) {
        reporter.failed(unit, invocation, failure);
      } else if (skipped) {
        reporter.skipped(unit, invocation);
      } else {
        reporter.passed(unit, invocation);
      }
    }
    unit = null;
    decided = false;
    failure = null;
  }

  private void enter(String className) {
    if (className.equals(currentClass)) {
      return;
    }
    for (Unit next : selection.units) {
      if (next.className.equals(className) && !next.isFinished()) {
        currentClass = className;
        reporter.enter(next);
        return;
      }
    }
  }
}
