package dev.flaky.runner.testng;

import dev.flaky.runner.Reflection;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.testng.IExecutionListener;
import org.testng.IMethodInstance;
import org.testng.IMethodInterceptor;
import org.testng.ISuite;
import org.testng.ISuiteListener;
import org.testng.ITestContext;
import org.testng.ITestListener;
import org.testng.ITestNGListener;
import org.testng.ITestNGMethod;
import org.testng.annotations.Listeners;
import org.testng.internal.MethodInstance;
import org.testng.xml.XmlTest;

/**
 * Finds out by trial which order the project's own interceptors insist on, and which tests they
 * drop.
 */
final class Interceptors {
  /** One that shuffles agrees with itself this often only rarely. */
  private static final int TRIALS = 5;

  /** What became of the methods, given in one order and in the opposite one by turns. */
  private final List<List<ITestNGMethod>> outcomes = new ArrayList<>();

  /** TestNG would call them only after the suite's set-up. The listeners are those of the build. */
  void tryThoseOf(ISuite suite, List<String> listeners) {
    List<IMethodInterceptor> interceptors = find(suite, listeners);
    for (int trial = 0; trial < (interceptors.isEmpty() ? 1 : TRIALS); trial++) {
      for (boolean isReversed : new boolean[] {false, true}) {
        List<ITestNGMethod> outcome = new ArrayList<>();
        for (XmlTest test : suite.getXmlSuite().getTests()) {
          List<ITestNGMethod> own = MethodLister.ofTest(suite.getAllMethods(), test);
          List<IMethodInstance> methods = new ArrayList<>();
          own.forEach(
              method -> methods.add(isReversed ? 0 : methods.size(), new MethodInstance(method)));
          intercept(
                  interceptors, methods, interceptors.isEmpty() ? null : context(suite, test, own))
              .forEach(it -> outcome.add(it.getMethod()));
        }
        outcomes.add(outcome);
      }
    }
  }

  /** One that needs more than we can give it here has its say when the tests run. */
  private static List<IMethodInstance> intercept(
      List<IMethodInterceptor> interceptors, List<IMethodInstance> methods, ITestContext context) {
    try {
      List<IMethodInstance> left = new ArrayList<>(methods);
      for (IMethodInterceptor interceptor : interceptors) {
        List<IMethodInstance> given = left;
        left = new ArrayList<>(interceptor.intercept(new ArrayList<>(given), context));
        if (hearsOtherEvents(interceptor)) {
          given.removeAll(left);
          left.addAll(given);
        }
      }
      return left;
    } catch (RuntimeException needsTheRealRun) {
      return methods;
    }
  }

  /** Ours has heard none of them, so it may drop tests that the build's own would keep. */
  private static boolean hearsOtherEvents(IMethodInterceptor interceptor) {
    return interceptor instanceof ISuiteListener
        || interceptor instanceof ITestListener
        || interceptor instanceof IExecutionListener;
  }

  /** Null where an old TestNG names Guice in that interface, and the project lacks it. */
  private static ITestContext context(ISuite suite, XmlTest test, List<ITestNGMethod> methods) {
    Map<String, Object> answers = new HashMap<>();
    answers.put("getSuite", suite);
    answers.put("getCurrentXmlTest", test);
    answers.put("getName", test.getName());
    answers.put("getAllTestMethods", methods.toArray(new ITestNGMethod[0]));
    answers.put("getIncludedGroups", test.getIncludedGroups().toArray(new String[0]));
    answers.put("getExcludedGroups", test.getExcludedGroups().toArray(new String[0]));
    InvocationHandler handler =
        (proxy, method, arguments) -> Objects.requireNonNull(answers.get(method.getName()));
    try {
      return (ITestContext)
          Proxy.newProxyInstance(
              ITestContext.class.getClassLoader(), new Class<?>[] {ITestContext.class}, handler);
    } catch (LinkageError noGuice) {
      return null;
    }
  }

  /** Of all the suite's methods, those that are left. */
  void keepChosen(List<ITestNGMethod> methods) {
    Set<String> kept =
        outcomes.stream().flatMap(List::stream).map(Dependencies::key).collect(Collectors.toSet());
    methods.removeIf(method -> !kept.contains(Dependencies.key(method)));
  }

  /** A name always runs after those of a lower tier. Without an interceptor, all have tier 0. */
  Map<String, Integer> tiers(Predicate<ITestNGMethod> among, Function<ITestNGMethod, String> name) {
    List<List<String>> orders = new ArrayList<>();
    for (List<ITestNGMethod> outcome : outcomes) {
      orders.add(outcome.stream().filter(among).map(name).distinct().collect(Collectors.toList()));
    }
    Map<String, Integer> tiers = new HashMap<>();
    Set<String> seen = new HashSet<>();
    int tier = 0;
    for (int place = 0; !orders.isEmpty() && place < orders.get(0).size(); place++) {
      tiers.put(orders.get(0).get(place), tier);
      for (List<String> order : orders) {
        seen.addAll(
            order.subList(Math.min(place, order.size()), Math.min(place + 1, order.size())));
      }
      tier += seen.size() == place + 1 ? 1 : 0;
    }
    return tiers;
  }

  private static List<IMethodInterceptor> find(ISuite suite, List<String> listeners) {
    Set<String> names = new LinkedHashSet<>(listeners);
    names.addAll(suite.getXmlSuite().getListeners());
    ServiceLoader.load(ITestNGListener.class)
        .forEach(listener -> names.add(listener.getClass().getName()));
    for (ITestNGMethod method : suite.getAllMethods()) {
      for (Class<?> type = method.getTestClass().getRealClass();
          type != null;
          type = type.getSuperclass()) {
        if (type.isAnnotationPresent(Listeners.class)) {
          Arrays.stream(type.getAnnotation(Listeners.class).value())
              .forEach(it -> names.add(it.getName()));
        }
      }
    }
    List<IMethodInterceptor> interceptors = new ArrayList<>();
    for (String name : names) {
      try {
        if (IMethodInterceptor.class.isAssignableFrom(Reflection.load(name))) {
          interceptors.add((IMethodInterceptor) Reflection.instantiate(name));
        }
      } catch (ReflectiveOperationException ignored) {
        // A factory of the project's makes it.
      }
    }
    return interceptors;
  }
}
