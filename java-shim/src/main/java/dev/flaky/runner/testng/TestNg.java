package dev.flaky.runner.testng;

import dev.flaky.runner.Address;
import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Company;
import dev.flaky.runner.Framework;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Setup;
import dev.flaky.runner.Unit;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.testng.xml.XmlSuite;
import org.testng.xml.XmlTest;

/** TestNG, over the candidate classes or over the build's suite files. */
public final class TestNg implements Framework {
  public static final String NAME = "testng";

  /** A build that runs its tests in sequence is taken to want this. */
  private static final String ASSUMED_MODE = "methods";

  private final boolean isAssumed;
  private final Reporter reporter;
  private final Suites suites;
  private final List<String> listeners;

  public TestNg(Setup setup, Reporter reporter) {
    this.isAssumed = !setup.all("assumeParallel").isEmpty();
    this.reporter = reporter;
    this.listeners = setup.all("listener");
    this.suites = new Suites(setup, reporter);
  }

  @Override
  public Node discover(List<String> candidates) throws ReflectiveOperationException {
    List<Node> trees = new ArrayList<>();
    for (XmlSuite suite : suites.load(candidates)) {
      IdentityHashMap<XmlTest, String> modes = new IdentityHashMap<>();
      suite.getTests().forEach(test -> modes.put(test, suites.mode(test)));
      modes.values().removeIf("none"::equals);
      modes.values().forEach(mode -> reporter.parallel("TestNG's parallel=" + mode, true));
      MethodLister lister = new MethodLister(listeners);
      lister.list(suites.launcher(suites.inSequence(suite), lister));
      boolean hasParallelRows = lister.methods.stream().anyMatch(DataProviders::isParallel);
      if (hasParallelRows) {
        reporter.parallel("@DataProvider(parallel = true)", true);
      }
      String otherwise = modes.isEmpty() && !hasParallelRows ? ASSUMED_MODE : "none";
      Describer describer =
          new Describer(
              trees.size(),
              suites.areFiles(),
              lister.interceptors,
              test -> modes.getOrDefault(test, otherwise));
      trees.add(describer.suite(suite, lister.methods));
    }
    return trees.size() == 1 ? trees.get(0) : Node.group(Arrangement.DECLARED, "", trees);
  }

  @Override
  public boolean joins(Address previous, Address next) {
    return new Place(previous).suite == new Place(next).suite;
  }

  @Override
  public void run(List<Unit> units) throws ReflectiveOperationException {
    XmlSuite suite = suites.load(new ArrayList<>()).get(new Place(units.get(0).address).suite);
    Selection selection = new Selection(units);
    selection.narrow(suite);
    Events events = new Events(selection, reporter);
    suites.launcher(suites.inSequence(suite), selection, events).run();
    events.end();
  }

  @Override
  public void runInCompany(List<Unit> units, Company company) throws ReflectiveOperationException {
    Map<Integer, List<Unit>> bySuite = new LinkedHashMap<>();
    for (Unit unit : units) {
      bySuite.computeIfAbsent(new Place(unit.address).suite, key -> new ArrayList<>()).add(unit);
    }
    for (Map.Entry<Integer, List<Unit>> own : bySuite.entrySet()) {
      XmlSuite suite = suites.load(new ArrayList<>()).get(own.getKey());
      Selection selection = new Selection(own.getValue());
      selection.keepsWhatIsDeclared = !company.needsThreads();
      selection.narrow(suite);
      if (company.isInSequence()) {
        suites.inSequence(suite);
      } else {
        suites.inParallel(suite, isAssumed ? ASSUMED_MODE : "none", company.needsThreads());
      }
      suites.launcher(suite, selection, new EventsInCompany(selection, company)).run();
    }
  }
}
