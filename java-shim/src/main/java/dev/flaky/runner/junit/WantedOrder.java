package dev.flaky.runner.junit;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.runner.Description;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.Sorter;

/** A list of wanted tests, as the filter and the comparator that JUnit 4 runners take. */
final class WantedOrder extends Filter implements Comparator<Description> {
  private static final int UNWANTED = Integer.MAX_VALUE;

  private final Map<Object, Integer> ranks = new HashMap<>();

  WantedOrder(List<Description> order) {
    for (Description description : order) {
      ranks.putIfAbsent(key(description), ranks.size());
    }
  }

  /** Sorts the children of a runner, and leaves their own children alone. */
  static Sorter shallowSorter(List<Description> order) {
    return new Sorter(new WantedOrder(order)) {
      @Override
      public void apply(Object child) {}
    };
  }

  @Override
  public boolean shouldRun(Description description) {
    return rank(description) != UNWANTED;
  }

  @Override
  public int compare(Description a, Description b) {
    return Integer.compare(rank(a), rank(b));
  }

  @Override
  public String describe() {
    return "the requested tests";
  }

  /** Up to JUnit 4.10 a container stops being equal to itself when its children are sorted. */
  private static Object key(Description description) {
    return description.isSuite() ? description.getDisplayName() : description;
  }

  /** A container ranks as its first wanted test. */
  private int rank(Description description) {
    Integer own = ranks.get(key(description));
    if (own != null) {
      return own;
    }
    int rank = UNWANTED;
    for (Description child : description.getChildren()) {
      rank = Math.min(rank, rank(child));
    }
    return rank;
  }
}
