package dev.flaky.perturb;

import java.util.Set;

/** What the patch adds to each of the JDK's unordered maps and sets. */
public interface Reorderable {
  /** A map's own entry set, whatever a subclass overrides; or the set itself. */
  Set<?> flakyItems();

  /** The count behind fail-fast iteration, or 0 where there is none. */
  int flakyChanges();

  /** Null or the stack of its creation at first, then the order that it keeps for good. */
  Object flakyState();

  void flakyState(Object state);
}
