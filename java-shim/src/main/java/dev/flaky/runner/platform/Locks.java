package dev.flaky.runner.platform;

import dev.flaky.runner.Node;
import org.junit.platform.engine.TestDescriptor;
import org.junit.platform.engine.support.hierarchical.ExclusiveResource;
import org.junit.platform.engine.support.hierarchical.Node.ExecutionMode;

/** Asks Jupiter's descriptors what may run beside a test. */
final class Locks {
  private static final String ISOLATION =
      "org.junit.platform.engine.support.hierarchical.ExclusiveResource.GLOBAL_KEY";

  private Locks() {}

  /** Siblings that run in their parent's thread are as if they had a lock named after it. */
  static void addTo(Node unit, TestDescriptor test) {
    unit.allowOverlaps();
    for (TestDescriptor each = test; !each.isRoot(); each = each.getParent().get()) {
      String holder = each == test ? "" : each.getUniqueId().toString();
      if (!isConcurrent(each)) {
        unit.lock(each.getParent().get().getUniqueId().toString(), true, holder);
      }
      for (ExclusiveResource resource : node(each).getExclusiveResources()) {
        boolean isExclusive = resource.getLockMode() == ExclusiveResource.LockMode.READ_WRITE;
        // A class that has an exclusive lock runs its tests one after the other.
        unit.lock(resource.getKey(), isExclusive, "");
        if (isExclusive && resource.getKey().equals(ISOLATION)) {
          unit.isolate();
        }
      }
    }
  }

  static boolean isConcurrent(TestDescriptor descriptor) {
    return descriptor instanceof org.junit.platform.engine.support.hierarchical.Node
        && node(descriptor).getExecutionMode() == ExecutionMode.CONCURRENT;
  }

  private static org.junit.platform.engine.support.hierarchical.Node<?> node(TestDescriptor of) {
    return (org.junit.platform.engine.support.hierarchical.Node<?>) of;
  }
}
