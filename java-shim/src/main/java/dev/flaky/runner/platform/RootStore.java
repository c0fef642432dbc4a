package dev.flaky.runner.platform;

import dev.flaky.runner.Reflection;
import dev.flaky.runner.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.descriptor.AbstractTestDescriptor;
import org.junit.platform.engine.support.hierarchical.EngineExecutionContext;
import org.junit.platform.engine.support.hierarchical.Node;

/**
 * What extensions keep for the whole run. Jupiter closes it after each execution, and an order with
 * a repeat takes several. So it is taken out of one execution and put into the next.
 */
final class RootStore {
  private static final String SEGMENT = "flaky-store";

  private final Map<Object, Object> values = new HashMap<>();
  private int valuesMade;

  /** The store is closed after this one. Null where units may run more than once. */
  private Unit last;

  RootStore(List<Unit> order) {
    for (Unit unit : order) {
      last = Ids.engine(unit.address.path).equals(Ids.JUPITER) ? unit : last;
      if (!unit.runsOnceByItself()) {
        last = null;
        break;
      }
    }
  }

  static boolean isOurs(TestDescriptor descriptor) {
    return descriptor instanceof Step;
  }

  /** An order that needs only one execution is left as it is. */
  void carryThrough(TestDescriptor engine, List<Unit> units) {
    if (!values.isEmpty()) {
      List<TestDescriptor> classes = new ArrayList<>(engine.getChildren());
      classes.forEach(engine::removeChild);
      engine.addChild(new Step(engine, false));
      classes.forEach(engine::addChild);
    }
    if (last != null && !last.isFinished() && !units.contains(last)) {
      engine.addChild(new Step(engine, true));
    }
  }

  /**
   * The store's class and its fields have had several names. Its counter gives the order of
   * closing.
   */
  @SuppressWarnings("unchecked")
  private void move(Object context, boolean isOut) {
    for (Object store : Reflection.allFields(Reflection.call(context, "getExtensionContext"))) {
      if (!store.getClass().getSimpleName().endsWith("Store")) {
        continue;
      }
      Map<Object, Object> stored = Reflection.field(store, store.getClass(), Map.class);
      AtomicInteger made = Reflection.field(store, store.getClass(), AtomicInteger.class);
      if (stored != null) {
        (isOut ? values : stored).putAll(isOut ? stored : values);
        (isOut ? stored : values).clear();
      }
      if (made != null) {
        valuesMade = made.addAndGet(isOut ? 0 : valuesMade);
      }
    }
  }

  /** Runs among the classes, since only they are given the root context. */
  private final class Step extends AbstractTestDescriptor implements Node<EngineExecutionContext> {
    private final boolean isOut;

    Step(TestDescriptor engine, boolean isOut) {
      super(engine.getUniqueId().append(SEGMENT, isOut ? "out" : "in"), SEGMENT);
      this.isOut = isOut;
    }

    @Override
    public Type getType() {
      return Type.CONTAINER;
    }

    @Override
    public void prune() {}

    @Override
    public EngineExecutionContext prepare(EngineExecutionContext context) {
      move(context, isOut);
      return context;
    }
  }
}
