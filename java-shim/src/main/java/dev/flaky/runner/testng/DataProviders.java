package dev.flaky.runner.testng;

import java.lang.reflect.Method;
import org.testng.ITestNGMethod;
import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

/** What the annotations say of a test's data provider. */
final class DataProviders {
  private DataProviders() {}

  static boolean isParallel(ITestNGMethod method) {
    Test test = method.getConstructorOrMethod().getMethod().getAnnotation(Test.class);
    if (test == null || test.dataProvider().isEmpty()) {
      return false;
    }
    Class<?> holder = test.dataProviderClass();
    holder = holder == Object.class ? method.getTestClass().getRealClass() : holder;
    for (; holder != null; holder = holder.getSuperclass()) {
      for (Method candidate : holder.getDeclaredMethods()) {
        DataProvider provider = candidate.getAnnotation(DataProvider.class);
        if (provider != null
            && test.dataProvider()
                .equals(provider.name().isEmpty() ? candidate.getName() : provider.name())) {
          return provider.parallel();
        }
      }
    }
    return false;
  }
}
