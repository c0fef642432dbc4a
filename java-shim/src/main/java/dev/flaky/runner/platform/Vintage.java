package dev.flaky.runner.platform;

import dev.flaky.runner.Company;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reflection;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Setup;
import dev.flaky.runner.Unit;
import dev.flaky.runner.junit.JUnit4;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestPlan;
import org.junit.runner.Description;

/**
 * JUnit 3 and 4 classes on the Platform. Vintage chooses which of their tests run, but it cannot
 * reorder them, so the JUnit 4 driver runs them in its place.
 */
final class Vintage {
  private final Setup setup;
  private final Session session;
  private final Reporter reporter;
  private JUnit4 junit4;

  Vintage(Setup setup, Session session, Reporter reporter) {
    this.setup = setup;
    this.session = session;
    this.reporter = reporter;
  }

  Node describe(TestDescriptor runner, String className) throws ClassNotFoundException {
    List<Description> chosen = new ArrayList<>();
    runner.accept(each -> chosen.add((Description) Reflection.call(each, "getDescription")));
    return junit4().describe(Platform.NAME, className, chosen);
  }

  /** Vintage creates every runner before the first test, where no test can disturb that. */
  void prepare(List<Unit> order) throws ClassNotFoundException {
    for (Unit unit : order) {
      if (Ids.engine(unit.address.path).equals(Ids.VINTAGE)) {
        junit4().createEarly(unit.address.owner);
      }
    }
  }

  void run(List<Unit> units) throws Exception {
    if (Session.projectProvides("TestExecutionListener")) {
      runWithinAPlan(units);
    } else {
      runClasses(units);
    }
  }

  /** In sequence, whatever the company. */
  void runInCompany(List<Unit> units, Company company) throws Exception {
    junit4().runInCompany(units, company, false);
  }

  /** The project's listeners may set things up when a plan starts, so an empty one is executed. */
  private void runWithinAPlan(List<Unit> units) throws Exception {
    FutureTask<Void> classes =
        new FutureTask<>(
            () -> {
              runClasses(units);
              return null;
            });
    TestExecutionListener host =
        new TestExecutionListener() {
          @Override
          public void testPlanExecutionStarted(TestPlan plan) {
            classes.run();
          }
        };
    session.launcher().execute(session.request().build(), host);
    try {
      classes.get();
    } catch (ExecutionException escaped) {
      throw escaped.getCause() instanceof Exception ? (Exception) escaped.getCause() : escaped;
    }
  }

  private void runClasses(List<Unit> units) throws Exception {
    for (int from = 0, to = 1; to <= units.size(); to++) {
      if (to == units.size() || !junit4().joins(units.get(from).address, units.get(to).address)) {
        if (from > 0) {
          reporter.enter(units.get(from));
        }
        junit4().run(units.subList(from, to));
        reporter.settle(units.subList(from, to), null);
        from = to;
      }
    }
  }

  private JUnit4 junit4() {
    if (junit4 == null) {
      junit4 = new JUnit4(setup, reporter);
    }
    return junit4;
  }
}
