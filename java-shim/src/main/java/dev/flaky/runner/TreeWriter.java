package dev.flaky.runner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Numbers the discovered tree, gives each unit an id of its own, and sends it to the engine. */
final class TreeWriter {
  private final Channel channel;
  private final List<Node> units = new ArrayList<>();
  private final IdentityHashMap<Node, String> numbers = new IdentityHashMap<>();
  private final IdentityHashMap<Node, String> ids = new IdentityHashMap<>();
  private final Set<String> taken = new HashSet<>();
  private int groups;

  TreeWriter(Channel channel) {
    this.channel = channel;
  }

  void write(Node root) {
    number(root);
    // A class that runs both by itself and in a suite keeps its plain ids for the former.
    for (Node unit : units) {
      if (unit.className.startsWith(unit.address.owner)) {
        name(unit);
      }
    }
    for (Node unit : units) {
      if (!ids.containsKey(unit)) {
        name(unit);
      }
    }
    writeGroup(root, "", "");
    writeRules();
  }

  private void number(Node node) {
    if (node.isUnit()) {
      numbers.put(node, Integer.toString(units.size()));
      units.add(node);
    }
    for (Node child : node.children) {
      number(child);
    }
  }

  private void name(Node unit) {
    String plain = unit.className + "#" + unit.method + unit.suffix;
    String id = plain;
    for (int copy = 2; !taken.add(id); copy++) {
      id = plain + "[#" + copy + "]";
    }
    ids.put(unit, id);
  }

  private void writeGroup(Node group, String parent, String above) {
    String number = Integer.toString(groups++);
    String arrangement = group.arrangement.name().toLowerCase(Locale.ROOT);
    channel.send("group", parent, arrangement, "0", group.className);
    String place =
        above
            + number
            + (group.arrangement == Arrangement.FREE && !group.hasItsOwnOrder ? "" : Unit.PINNED)
            + ",";
    for (Node child : group.children) {
      if (child.isUnit()) {
        String locator = Unit.locator(place + numbers.get(child), child.className, child.address);
        channel.send("unit", number, "0", ids.get(child), child.className, child.method, locator);
      } else if (child.hasUnits()) {
        writeGroup(child, number, place);
      }
    }
  }

  private void writeRules() {
    for (Node unit : units) {
      if (unit.canOverlap) {
        List<String> fields = new ArrayList<>(Arrays.asList("overlaps", numbers.get(unit)));
        unit.locks.forEach(lock -> fields.addAll(Arrays.asList(lock)));
        channel.send(fields.toArray(new String[0]));
      }
      for (Node needed : unit.needs) {
        channel.send("needs", numbers.get(unit), numbers.get(needed));
      }
    }
  }
}
