package dev.flaky.runner.junit;

import dev.flaky.runner.Address;
import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Company;
import dev.flaky.runner.Framework;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reflection;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Setup;
import dev.flaky.runner.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.runner.Description;
import org.junit.runner.Request;
import org.junit.runner.Result;
import org.junit.runner.Runner;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;
import org.junit.runner.notification.RunNotifier;
import org.junit.runners.model.RunnerScheduler;

/** JUnit 4, which also runs JUnit 3 classes. Each visit to a class gets a runner of its own. */
public final class JUnit4 implements Framework {
  public static final String NAME = "junit4";

  private final Setup setup;
  private final Reporter reporter;
  private final Map<String, Runner> createdEarly = new HashMap<>();
  private final RunNotifier notifier = new RunNotifier();
  private Result result;

  public JUnit4(Setup setup, Reporter reporter) {
    this.setup = setup;
    this.reporter = reporter;
  }

  @Override
  public Node discover(List<String> candidates) {
    Predicate<Part> selected =
        new CategoryFilter(setup.all("includeTags"), setup.all("excludeTags"));
    List<Node> classes = new ArrayList<>();
    for (String name : candidates) {
      try (Parallel parallel = new Parallel(setup)) {
        Class<?> type = Reflection.load(name);
        if (Declarations.isJUnit4(type) || Declarations.isJUnit3(type)) {
          Node described = Runners.tree(runner(name), name).describe(NAME, name, selected);
          parallel.addLocks(described, name);
          classes.add(described);
        }
      } catch (ClassNotFoundException | RuntimeException | LinkageError thrown) {
        reporter.unloadable(name, thrown);
      }
    }
    return Node.group(Arrangement.FREE, "", classes);
  }

  /** Describes a class on behalf of a framework that has already chosen among its tests. */
  public Node describe(String framework, String className, List<Description> chosen)
      throws ClassNotFoundException {
    Set<String> methods = chosen.stream().map(JUnit4::method).collect(Collectors.toSet());
    Predicate<Part> selected =
        test ->
            test.handles.stream().anyMatch(each -> methods.contains(method((Description) each)));
    return Runners.tree(runner(className), className).describe(framework, className, selected);
  }

  /** Creates the runner of a class ahead of its first visit, and so computes its parameters. */
  public void createEarly(String className) throws ClassNotFoundException {
    if (!createdEarly.containsKey(className)) {
      createdEarly.put(className, runner(className));
    }
  }

  @Override
  public void prepare(List<Unit> order) throws ReflectiveOperationException {
    List<String> listeners = setup.all("listener");
    if (listeners.isEmpty()) {
      return;
    }
    result = new Result();
    notifier.addListener(result.createListener());
    for (String name : listeners) {
      // With TestNG beside JUnit, the list holds the listeners of both.
      if (RunListener.class.isAssignableFrom(Reflection.load(name))) {
        notifier.addListener((RunListener) Reflection.instantiate(name));
      }
    }
    notifier.fireTestRunStarted(Description.createSuiteDescription("tests"));
  }

  @Override
  public boolean joins(Address previous, Address next) {
    return previous.owner.equals(next.owner);
  }

  @Override
  public void run(List<Unit> units) throws Exception {
    String owner = units.get(0).address.owner;
    Runner runner = createdEarly.containsKey(owner) ? createdEarly.remove(owner) : runner(owner);
    Visit visit = new Visit(Runners.tree(runner, owner), units, reporter);
    Events events = new Events(visit, owner);
    notifier.addListener(events);
    try {
      if (visit.arrange()) {
        runner.run(notifier);
      }
      visit.end();
    } finally {
      notifier.removeListener(events);
      visit.restore();
    }
  }

  @Override
  public void runInCompany(List<Unit> units, Company company) throws Exception {
    runInCompany(units, company, !company.isInSequence());
  }

  public void runInCompany(List<Unit> units, Company company, boolean atOnce) throws Exception {
    Map<String, List<Unit>> byOwner = new LinkedHashMap<>();
    for (Unit unit : units) {
      byOwner.computeIfAbsent(unit.address.owner, owner -> new ArrayList<>()).add(unit);
    }
    try (Parallel parallel = new Parallel(setup)) {
      RunnerScheduler classes = atOnce ? parallel.classes() : null;
      List<Runnable> later = new ArrayList<>();
      for (List<Unit> own : byOwner.values()) {
        boolean isSafe = atOnce && !Parallel.isNotThreadSafe(own.get(0).address.owner);
        Runnable visit = visitInCompany(own, company, isSafe ? parallel : null);
        if (isSafe && classes != null) {
          classes.schedule(visit);
        } else {
          later.add(visit);
        }
      }
      if (classes != null) {
        classes.finished();
      }
      later.forEach(Runnable::run);
    }
  }

  private Runnable visitInCompany(List<Unit> units, Company company, Parallel parallel)
      throws Exception {
    String owner = units.get(0).address.owner;
    Runner runner = runner(owner);
    Visit visit = new Visit(Runners.tree(runner, owner), units, reporter);
    boolean hasTests = visit.arrange();
    if (parallel != null) {
      parallel.schedule(runner);
    }
    return () -> {
      company.classBegins(units.get(0));
      if (hasTests) {
        runner.run(new NotifierInCompany(visit, units.get(0), company));
      }
      visit.restore();
    };
  }

  @Override
  public void close() {
    if (result != null) {
      notifier.fireTestRunFinished(result);
    }
  }

  /** Leaves parameters out, as their labels may differ from one runner to the next. */
  private static String method(Description test) {
    return Runners.className(test) + "#" + Part.stem(Runners.name(test));
  }

  private static Runner runner(String className) throws ClassNotFoundException {
    return Request.aClass(Reflection.load(className)).getRunner();
  }

  private static final class Events extends RunListener {
    private final Visit visit;
    private final String owner;

    Events(Visit visit, String owner) {
      this.visit = visit;
      this.owner = owner;
    }

    @Override
    public void testStarted(Description test) {
      visit.started(test, Runners.className(test), Runners.name(test));
    }

    @Override
    public void testFailure(Failure failure) {
      Description source = failure.getDescription();
      boolean isClass = source != null && Reflection.find(source.getDisplayName()) != null;
      visit.failed(isClass ? source.getDisplayName() : owner, failure.getException());
    }

    @Override
    public void testAssumptionFailure(Failure failure) {
      visit.assumptionFailed();
    }

    @Override
    public void testIgnored(Description test) {
      visit.ignored(test);
    }

    @Override
    public void testFinished(Description test) {
      visit.finished(test);
    }
  }
}
