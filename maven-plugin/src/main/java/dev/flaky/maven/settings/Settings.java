package dev.flaky.maven.settings;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.maven.artifact.versioning.ComparableVersion;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.PluginParameterExpressionEvaluator;
import org.codehaus.plexus.component.configurator.expression.ExpressionEvaluationException;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * The parameters of another plugin's execution, as Maven would inject them.
 *
 * <p>Maven has merged in the property names and defaults of that plugin's own version. A parameter
 * that the version lacks is absent.
 */
final class Settings {
  /** How the engine spells the number of a fork. */
  static final String FORK = "{fork}";

  private static final String DEFAULT = "default-value";

  private final Xpp3Dom configuration;
  private final Function<String, Object> evaluator;
  private final File baseDir;
  private final String version;
  private final Set<String> read = new HashSet<>();

  Settings(
      Xpp3Dom configuration, Function<String, Object> evaluator, File baseDir, String version) {
    this.configuration = configuration;
    this.evaluator = evaluator;
    this.baseDir = baseDir;
    this.version = version;
  }

  /** Evaluates expressions against the session's current project. */
  static Settings of(MavenSession session, MojoExecution execution) {
    PluginParameterExpressionEvaluator maven =
        new PluginParameterExpressionEvaluator(session, execution);
    Function<String, Object> evaluator =
        expression -> {
          try {
            return maven.evaluate(expression);
          } catch (ExpressionEvaluationException e) {
            throw new BadSetting(
                "Maven cannot evaluate " + expression + ". Correct it in the pom.", e);
          }
        };
    return new Settings(
        execution.getConfiguration(),
        evaluator,
        session.getCurrentProject().getBasedir(),
        execution.getVersion());
  }

  /** Returns whether the plugin's version is {@code oldest} or later. */
  boolean since(String oldest) {
    return atLeast(version, oldest);
  }

  static boolean atLeast(String version, String oldest) {
    return new ComparableVersion(version).compareTo(new ComparableVersion(oldest)) >= 0;
  }

  String version() {
    return version;
  }

  /** Returns the empty string for a parameter without a value. */
  String text(String name) {
    Xpp3Dom node = node(name);
    String value = evaluate(node.getValue());
    return value.isEmpty() ? evaluate(node.getAttribute(DEFAULT)) : value;
  }

  /** Returns the first of these parameters that has a value. */
  String firstText(String... names) {
    return Arrays.stream(names)
        .map(this::text)
        .filter(text -> !text.isEmpty())
        .findFirst()
        .orElse("");
  }

  boolean isTrue(String name) {
    return text(name).equalsIgnoreCase("true");
  }

  boolean isFalse(String name) {
    return text(name).equalsIgnoreCase("false");
  }

  /** Returns null for a parameter without a value. */
  File file(String name) {
    String path = text(name);
    return path.isEmpty() ? null : resolve(path);
  }

  File resolve(String path) {
    File file = new File(path.replace('\\', File.separatorChar));
    return file.isAbsolute() ? file : new File(baseDir, file.getPath());
  }

  /** Reads child elements, or else one comma-separated value. */
  List<String> list(String name) {
    List<String> items = new ArrayList<>();
    for (Xpp3Dom child : node(name).getChildren()) {
      items.add(evaluate(child.getValue()));
    }
    items.removeIf(String::isEmpty);
    return node(name).getChildCount() == 0 ? commaSeparated(text(name)) : items;
  }

  /** Reads both {@code <key>value</key>} and {@code <property><name/><value/></property>}. */
  Map<String, String> map(String name) {
    Map<String, String> entries = new LinkedHashMap<>();
    for (Settings child : children(name)) {
      Xpp3Dom node = child.configuration;
      if (node.getChild("name") == null) {
        entries.put(node.getName(), evaluate(node.getValue()));
      } else {
        entries.put(child.text("name"), child.text("value"));
      }
    }
    return entries;
  }

  List<Settings> children(String name) {
    List<Settings> children = new ArrayList<>();
    for (Xpp3Dom child : node(name).getChildren()) {
      children.add(new Settings(child, evaluator, baseDir, version));
    }
    return children;
  }

  /** Returns the parameters that were given a value and that nothing has asked for. */
  List<String> givenButUnread() {
    List<String> names = new ArrayList<>();
    for (Xpp3Dom node : configuration.getChildren()) {
      if (!read.contains(node.getName()) && !isInjected(node)) {
        String value = evaluate(node.getValue());
        if (node.getChildCount() > 0
            || (!value.isEmpty() && !value.equals(evaluate(node.getAttribute(DEFAULT))))) {
          names.add(node.getName());
        }
      }
    }
    Collections.sort(names);
    return names;
  }

  /** What a user gives is text. Any other object is Maven's own, such as its session. */
  private boolean isInjected(Xpp3Dom node) {
    Object value = node.getValue() == null ? null : evaluator.apply(node.getValue());
    return value != null && !(value instanceof String) && !(value instanceof File);
  }

  static List<String> commaSeparated(String text) {
    List<String> items = new ArrayList<>(Arrays.asList(text.trim().split("\\s*,\\s*", -1)));
    items.removeIf(String::isEmpty);
    return items;
  }

  static String withForkNumber(String text) {
    return text.replaceAll("[$@]\\{surefire\\.(fork|thread)Number\\}", FORK);
  }

  private Xpp3Dom node(String name) {
    read.add(name);
    Xpp3Dom node = configuration.getChild(name);
    return node == null ? new Xpp3Dom(name) : node;
  }

  private String evaluate(String expression) {
    Object value = expression == null ? null : evaluator.apply(withForkNumber(expression));
    return value == null ? "" : withForkNumber(value.toString().trim());
  }
}
