package dev.flaky.runner;

import java.util.ArrayList;
import java.util.List;

/** A group or a unit in the tree that discovery answers with. */
public final class Node {
  public final List<Node> children = new ArrayList<>();

  /** The units that this one declares it depends on. */
  public final List<Node> needs = new ArrayList<>();

  /** What keeps a unit from running beside others: each a key, a mode and a holder. */
  final List<String[]> locks = new ArrayList<>();

  /** Its framework can be told to run it beside another test. */
  boolean canOverlap;

  /** The framework has to be called anew for a child that it would have run earlier. */
  boolean hasItsOwnOrder;

  final Arrangement arrangement;
  final String className;
  final String method;
  final String suffix;
  final Address address;

  private Node(
      Arrangement arrangement, String className, String method, String suffix, Address address) {
    this.arrangement = arrangement;
    this.className = className;
    this.method = method;
    this.suffix = suffix;
    this.address = address;
  }

  /** The class name is empty unless the group is a class. */
  public static Node group(Arrangement arrangement, String className, List<Node> children) {
    Node group = new Node(arrangement, className, "", "", null);
    group.children.addAll(children);
    return group;
  }

  /** The suffix holds parameter types or the name of a parameter set. */
  public static Node unit(String className, String method, String suffix, Address address) {
    return new Node(Arrangement.WHOLE, className, method, suffix, address);
  }

  /**
   * For siblings that are ordered by rank: those of one rank are free among themselves, and keep
   * all that rank before them. They must come sorted, with one rank for each.
   */
  public static Node ranked(String className, List<Node> siblings, List<Integer> ranks) {
    List<Node> steps = new ArrayList<>();
    for (int from = 0, to = 1; to <= siblings.size(); to++) {
      if (to == siblings.size() || !ranks.get(to).equals(ranks.get(from))) {
        List<Node> equals = siblings.subList(from, to);
        steps.add(equals.size() == 1 ? equals.get(0) : group(Arrangement.FREE, "", equals));
        from = to;
      }
    }
    return steps.size() > 1
        ? group(Arrangement.DECLARED, className, steps)
        : group(Arrangement.FREE, className, siblings);
  }

  public Node inItsOwnOrder() {
    hasItsOwnOrder = true;
    return this;
  }

  /** The units below this node. */
  public List<Node> units() {
    List<Node> units = new ArrayList<>();
    if (isUnit()) {
      units.add(this);
    }
    children.forEach(child -> units.addAll(child.units()));
    return units;
  }

  public String className() {
    return className;
  }

  /** Says that the unit runs beside others, unless its locks forbid that. */
  public void allowOverlaps() {
    canOverlap = true;
    lock("[frameworks]", true, address.framework);
  }

  /** Those who have one holder do not keep each other out. An empty one is each invocation. */
  public void lock(String key, boolean isExclusive, String holder) {
    locks.add(new String[] {key, Boolean.toString(isExclusive), holder});
  }

  /** Nothing runs beside it. */
  public void isolate() {
    canOverlap = false;
  }

  public boolean isDeclared() {
    return arrangement == Arrangement.DECLARED;
  }

  boolean isUnit() {
    return address != null;
  }

  public boolean hasUnits() {
    for (Node child : children) {
      if (child.hasUnits()) {
        return true;
      }
    }
    return isUnit();
  }
}
