package dev.flaky.runner.platform;

import dev.flaky.runner.Address;
import dev.flaky.runner.Company;
import dev.flaky.runner.Framework;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Setup;
import dev.flaky.runner.Unit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** The JUnit Platform, with whichever engines the project has. */
public final class Platform implements Framework {
  public static final String NAME = "platform";

  private final Setup setup;
  private final Reporter reporter;
  private final Session session;
  private final Vintage vintage;
  private RootStore rootStore;

  public Platform(Setup setup, Reporter reporter) {
    this.setup = setup;
    this.reporter = reporter;
    this.session = new Session(setup);
    this.vintage = new Vintage(setup, session, reporter);
  }

  @Override
  public Node discover(List<String> candidates) throws Exception {
    return new Discovery(setup, session, vintage, reporter).of(candidates);
  }

  @Override
  public void prepare(List<Unit> order) throws ClassNotFoundException {
    session.openIfObserved();
    vintage.prepare(order);
    rootStore = new RootStore(order);
  }

  @Override
  public boolean joins(Address previous, Address next) {
    return Ids.engine(next.path).equals(Ids.engine(previous.path));
  }

  @Override
  public boolean takesAnyOrder(Address address) {
    return Ids.engine(address.path).equals(Ids.KOTEST);
  }

  @Override
  public void run(List<Unit> units) throws Exception {
    if (Ids.engine(units.get(0).address.path).equals(Ids.VINTAGE)) {
      vintage.run(units);
    } else if (takesAnyOrder(units.get(0).address)) {
      new Kotest(units, reporter).run(session);
    } else {
      new Execution(units)
          .keeping(rootStore)
          .run(session, session.request(), new Events(units, reporter));
    }
  }

  /** Only Jupiter's tests are run at the same time. Those of other engines follow in sequence. */
  @Override
  public void runInCompany(List<Unit> units, Company company) throws Exception {
    Map<String, List<Unit>> parts = new LinkedHashMap<>();
    for (Unit unit : units) {
      String engine = Ids.engine(unit.address.path);
      String part = engine.equals(Ids.JUPITER) ? "" : engine + unit.address.owner;
      parts.computeIfAbsent(part, key -> new ArrayList<>()).add(unit);
    }
    for (List<Unit> part : parts.values()) {
      String engine = Ids.engine(part.get(0).address.path);
      if (engine.equals(Ids.VINTAGE)) {
        vintage.runInCompany(part, company);
      } else {
        LauncherDiscoveryRequestBuilder request =
            company.isInSequence() || !engine.equals(Ids.JUPITER)
                ? session.request()
                : session.requestInParallel(company.needsThreads());
        new Execution(part).run(session, request, new EventsInCompany(part, company));
      }
    }
  }

  @Override
  public void close() throws Exception {
    session.close();
  }
}
