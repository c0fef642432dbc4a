package dev.flaky.runner;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs an order in as few executions of its frameworks as keep to it. */
final class Schedule {
  private final Frameworks frameworks;
  private final Reporter reporter;

  Schedule(Frameworks frameworks, Reporter reporter) {
    this.frameworks = frameworks;
    this.reporter = reporter;
  }

  void run(List<Unit> order, boolean atOnce) throws Exception {
    Map<String, List<Unit>> byFramework = new LinkedHashMap<>();
    for (Unit unit : order) {
      if (!byFramework.containsKey(unit.address.framework)) {
        byFramework.put(unit.address.framework, new ArrayList<>());
      }
      byFramework.get(unit.address.framework).add(unit);
    }
    reporter.begin(order);
    for (Map.Entry<String, List<Unit>> share : byFramework.entrySet()) {
      frameworks.get(share.getKey()).prepare(share.getValue());
    }
    if (atOnce) {
      for (Map.Entry<String, List<Unit>> share : byFramework.entrySet()) {
        frameworks.get(share.getKey()).runInCompany(share.getValue(), new AllAtOnce(reporter));
        reporter.settle(share.getValue(), null);
      }
    } else if (!order.isEmpty() && order.get(0).question != null) {
      for (int from = 0; from < order.size(); ) {
        from += new Prover(order.subList(from, order.size()), reporter).run(this);
      }
    } else {
      inSequence(order);
    }
  }

  /** Whether the unit at this place runs within the class-level fixtures of the one before it. */
  boolean sharesAFixture(List<Unit> order, int place) throws Exception {
    Unit previous = order.get(place - 1);
    Framework framework = frameworks.get(previous.address.framework);
    return previous.address.owner.equals(order.get(place).address.owner)
        && !framework.takesAnyOrder(previous.address)
        && endOfExecution(framework, order, place - 1) > place;
  }

  void inSequence(List<Unit> order) throws Exception {
    for (int from = 0; from < order.size(); ) {
      Unit first = order.get(from);
      if (first.overlap != null) {
        new Pair(first, first.overlap).run(frameworks, reporter);
        from++;
        continue;
      }
      Framework framework = frameworks.get(first.address.framework);
      List<Unit> units = order.subList(from, endOfExecution(framework, order, from));
      execute(framework, units);
      from += units.size();
    }
  }

  /** What escapes the framework fails the test or class at hand, and the rest runs afresh. */
  private void execute(Framework framework, List<Unit> units) {
    for (List<Unit> left = units; !left.isEmpty(); left = unfinished(left)) {
      reporter.enter(left.get(0));
      try {
        framework.run(left);
        reporter.settle(left, null);
      } catch (Throwable thrown) {
        reporter.escaped(left, thrown);
      }
      reporter.classEnded();
    }
  }

  private static List<Unit> unfinished(List<Unit> units) {
    List<Unit> left = new ArrayList<>();
    for (Unit unit : units) {
      if (!unit.finished) {
        left.add(unit);
      }
    }
    return left;
  }

  /** An execution ends before a repeat, a return to a group, or a step back in a pinned group. */
  static int endOfExecution(Framework framework, List<Unit> order, int from) {
    Set<String> left = new HashSet<>();
    for (int to = from + 1; to < order.size(); to++) {
      Unit previous = order.get(to - 1);
      Unit next = order.get(to);
      if (!previous.address.framework.equals(next.address.framework)
          || next.overlap != null
          || !framework.joins(previous.address, next.address)) {
        return to;
      }
      if (framework.takesAnyOrder(next.address)) {
        continue;
      }
      if (next.needsOwnFixture()) {
        return to;
      }
      int shared = 1;
      while (shared < Math.min(previous.place.length, next.place.length) - 1
          && previous.place[shared].equals(next.place[shared])) {
        shared++;
      }
      left.add(child(previous, shared));
      boolean pinned = next.place[shared - 1].endsWith(Unit.PINNED);
      if (left.contains(child(next, shared)) || (pinned && number(next) < number(previous))) {
        return to;
      }
    }
    return order.size();
  }

  /** Names the group or unit at a depth of the unit's place; the two are numbered apart. */
  private static String child(Unit unit, int depth) {
    return (depth == unit.place.length - 1 ? "unit " : "group ") + unit.place[depth];
  }

  private static int number(Unit unit) {
    return Integer.parseInt(unit.place[unit.place.length - 1]);
  }
}
