package dev.flaky.runner.testng;

import dev.flaky.runner.Node;
import org.testng.ITestNGMethod;
import org.testng.annotations.Test;

/** What TestNG's modes let run beside a test. */
final class Locks {
  private Locks() {}

  static void addTo(Node unit, ITestNGMethod method, String mode, int suite) {
    String className = Selection.className(method);
    String test = suite + "/" + method.getTestClass().getXmlTest().getName();
    String own = className + "#" + method.getMethodName();
    unit.allowOverlaps();
    unit.lock("[suites]", true, Integer.toString(suite));
    if (!DataProviders.isParallel(method)) {
      unit.lock("[" + own + "]", true, "");
    }
    if (!mode.equals("tests")) {
      unit.lock("[tests]", true, test);
    }
    Test ofTheClass = method.getTestClass().getRealClass().getAnnotation(Test.class);
    if (mode.matches("none|tests")) {
      unit.lock("[" + test + "]", true, own);
    } else if (!mode.equals("methods") || (ofTheClass != null && ofTheClass.singleThreaded())) {
      unit.lock("[" + className + "]", true, own);
    }
  }
}
