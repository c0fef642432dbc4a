package dev.flaky.runner.testng;

import dev.flaky.runner.Reflection;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.testng.CommandLineArgs;
import org.testng.TestNG;

/**
 * Gives TestNG the build's options as its command line would, so that it says itself what they
 * mean.
 */
final class Options {
  /** {@link Suites} acts on these itself, or they shape only reports and threads. */
  private static final List<String> OURS =
      Arrays.asList(
          "parallel",
          "threadcount",
          "dataproviderthreadcount",
          "suitethreadpoolsize",
          "testnames",
          "suitename",
          "testname",
          "configfailurepolicy",
          "objectfactory",
          "usedefaultlisteners",
          "verbose",
          "log");

  private Options() {}

  /** Returns the names that this TestNG does not know. */
  static List<String> pass(Map<String, String> options, TestNG testng)
      throws IllegalAccessException {
    List<String> unknown = new ArrayList<>(options.keySet());
    unknown.removeAll(OURS);
    if (unknown.isEmpty()) {
      return unknown;
    }
    CommandLineArgs arguments = new CommandLineArgs();
    for (Field field : CommandLineArgs.class.getFields()) {
      for (String name : new ArrayList<>(unknown)) {
        if (isNamed(field, "-" + name)) {
          field.set(arguments, read(options.get(name).trim(), field.getType()));
          unknown.remove(name);
        }
      }
    }
    Reflection.call(
        testng, Reflection.method(TestNG.class, "configure", CommandLineArgs.class), arguments);
    testng.setUseDefaultListeners(false);
    return unknown;
  }

  private static boolean isNamed(Field field, String flag) {
    for (Annotation parameter : field.getAnnotations()) {
      if (parameter.annotationType().getSimpleName().equals("Parameter")) {
        Object names =
            Reflection.call(parameter, Reflection.method(parameter.annotationType(), "names"));
        return Arrays.stream((String[]) names).anyMatch(flag::equalsIgnoreCase);
      }
    }
    return false;
  }

  private static Object read(String value, Class<?> type) {
    if (type == Integer.class) {
      return Integer.valueOf(value);
    }
    if (type == Boolean.class || type == boolean.class) {
      return Boolean.valueOf(value);
    }
    return type == String.class ? value : Arrays.asList(value.split("\\s*,\\s*", -1));
  }
}
