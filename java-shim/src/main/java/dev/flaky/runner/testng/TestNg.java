package dev.flaky.runner.testng;

import dev.flaky.runner.Address;
import dev.flaky.runner.Arrangement;
import dev.flaky.runner.Framework;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Setup;
import dev.flaky.runner.Unit;
import java.util.ArrayList;
import java.util.List;
import org.testng.xml.XmlSuite;

/** TestNG, over the candidate classes or over the build's suite files. */
public final class TestNg implements Framework {
  public static final String NAME = "testng";

  private final Reporter reporter;
  private final Suites suites;

  public TestNg(Setup setup, Reporter reporter) {
    this.reporter = reporter;
    this.suites = new Suites(setup);
  }

  @Override
  public Node discover(List<String> candidates) throws ReflectiveOperationException {
    List<Node> trees = new ArrayList<>();
    for (XmlSuite suite : suites.load(candidates)) {
      suites.parallelModes(suite).forEach(reporter::parallel);
      MethodLister lister = new MethodLister();
      lister.list(suites.launcher(suite, lister));
      if (lister.methods.stream().anyMatch(DataProviders::isParallel)) {
        reporter.parallel("@DataProvider(parallel = true)");
      }
      trees.add(new Describer(trees.size(), suites.areFiles()).suite(suite, lister.methods));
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
    suites.launcher(suite, selection, events).run();
    events.end();
  }
}
