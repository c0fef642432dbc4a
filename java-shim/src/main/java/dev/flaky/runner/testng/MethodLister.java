package dev.flaky.runner.testng;

import java.util.ArrayList;
import java.util.List;
import org.testng.ISuite;
import org.testng.ISuiteListener;
import org.testng.ITestNGMethod;
import org.testng.TestNG;
import org.testng.xml.XmlTest;

/** Learns a suite's test methods, and stops TestNG before it calls any set-up method. */
final class MethodLister implements ISuiteListener {
  final List<ITestNGMethod> methods = new ArrayList<>();
  final Interceptors interceptors = new Interceptors();

  private final List<String> listeners;

  MethodLister(List<String> listeners) {
    this.listeners = listeners;
  }

  static List<ITestNGMethod> ofTest(List<ITestNGMethod> methods, XmlTest test) {
    List<ITestNGMethod> own = new ArrayList<>();
    for (ITestNGMethod method : methods) {
      if (method.getTestClass().getXmlTest().getName().equals(test.getName())) {
        own.add(method);
      }
    }
    return own;
  }

  void list(TestNG testng) {
    try {
      testng.run();
    } catch (Taken ignored) {
      // The way out of a suite that has started.
    }
  }

  @Override
  public void onStart(ISuite suite) {
    methods.addAll(suite.getAllMethods());
    interceptors.tryThoseOf(suite, listeners);
    interceptors.keepChosen(methods);
    throw new Taken();
  }

  @Override
  public void onFinish(ISuite suite) {}

  private static final class Taken extends Error {
    private static final long serialVersionUID = 1L;
  }
}
