package dev.flaky.runner.platform;

import dev.flaky.runner.Address;
import dev.flaky.runner.Framework;
import dev.flaky.runner.Node;
import dev.flaky.runner.Reporter;
import dev.flaky.runner.Setup;
import dev.flaky.runner.Unit;
import java.util.List;

/** The JUnit Platform, with whichever engines the project has. */
public final class Platform implements Framework {
  public static final String NAME = "platform";

  private final Setup setup;
  private final Reporter reporter;
  private final Session session;
  private final Vintage vintage;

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
  }

  @Override
  public boolean joins(Address previous, Address next) {
    String engine = Ids.engine(next.path);
    return engine.equals(Ids.engine(previous.path))
        && (previous.owner.equals(next.owner) || Ids.keepsClassOrder(engine));
  }

  @Override
  public void run(List<Unit> units) throws Exception {
    if (Ids.engine(units.get(0).address.path).equals(Ids.VINTAGE)) {
      vintage.run(units);
    } else {
      new Execution(units, reporter).run(session);
    }
  }

  @Override
  public void close() throws Exception {
    session.close();
  }
}
