package dev.flaky.runner.junit;

import dev.flaky.runner.Reflection;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.experimental.categories.Category;
import org.junit.runner.Description;

/** Selects JUnit 4 tests by category, with Surefire's expressions such as {@code A AND NOT B}. */
final class CategoryFilter implements Predicate<Part> {
  private static final Pattern TOKEN = Pattern.compile("&&|\\|\\||[!(),]|[^\\s&|!(),]+");

  private final List<String> included;
  private final List<String> excluded;

  CategoryFilter(List<String> included, List<String> excluded) {
    this.included = included;
    this.excluded = excluded;
  }

  @Override
  public boolean test(Part test) {
    if (included.isEmpty() && excluded.isEmpty()) {
      return true;
    }
    List<Class<?>> categories = new ArrayList<>();
    add(categories, ((Description) test.handles.get(0)).getAnnotation(Category.class));
    for (Part part = test; part != null; part = part.parent) {
      Class<?> type = Reflection.find(part.className);
      for (; type != null; type = type.getSuperclass()) {
        add(categories, type.getAnnotation(Category.class));
      }
    }
    return (included.isEmpty() || matches(included, categories)) && !matches(excluded, categories);
  }

  private static void add(List<Class<?>> categories, Category annotation) {
    if (annotation != null) {
      Collections.addAll(categories, annotation.value());
    }
  }

  private static boolean matches(List<String> expressions, List<Class<?>> categories) {
    Deque<String> tokens = new ArrayDeque<>();
    for (Matcher token = TOKEN.matcher(String.join(",", expressions)); token.find(); ) {
      tokens.add(token.group());
    }
    return !tokens.isEmpty() && any(tokens, categories);
  }

  private static boolean any(Deque<String> tokens, List<Class<?>> categories) {
    boolean value = all(tokens, categories);
    while (take(tokens, "||", "OR", ",")) {
      value |= all(tokens, categories);
    }
    return value;
  }

  private static boolean all(Deque<String> tokens, List<Class<?>> categories) {
    boolean value = one(tokens, categories);
    while (take(tokens, "&&", "AND")) {
      value &= one(tokens, categories);
    }
    return value;
  }

  private static boolean one(Deque<String> tokens, List<Class<?>> categories) {
    if (take(tokens, "!", "NOT")) {
      return !one(tokens, categories);
    }
    if (take(tokens, "(")) {
      boolean value = any(tokens, categories);
      take(tokens, ")");
      return value;
    }
    String name = tokens.isEmpty() ? "" : tokens.remove().replaceFirst("\\.class$", "");
    Class<?> wanted = Reflection.find(name);
    return categories.stream()
        .anyMatch(
            category ->
                wanted != null
                    ? wanted.isAssignableFrom(category)
                    : category.getName().replace('$', '.').endsWith("." + name));
  }

  private static boolean take(Deque<String> tokens, String... spellings) {
    boolean next = Arrays.stream(spellings).anyMatch(word -> word.equalsIgnoreCase(tokens.peek()));
    if (next) {
      tokens.remove();
    }
    return next;
  }
}
