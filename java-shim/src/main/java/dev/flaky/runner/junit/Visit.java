package dev.flaky.runner.junit;

import dev.flaky.runner.Reporter;
import dev.flaky.runner.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One execution of a class under JUnit 3 or 4: arranges it, and ties its events to the units. */
final class Visit {
  private final Reporter reporter;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<Part, List<Part>> kept = new LinkedHashMap<>();
  private final Map<Object, List<Entry>> byHandle = new HashMap<>();

  /** Failures outside any test, by class. What runs next shows whether they were set-up. */
  private final Map<String, Throwable> strays = new LinkedHashMap<>();

  private int settled;
  private Object runningHandle;
  private Entry running;
  private String invocation = "";
  private Throwable failure;
  private boolean assumptionFailed;

  private static final class Entry {
    final int index;
    final Unit unit;
    Part test;
    Throwable defect;
    int invocations;

    Entry(int index, Unit unit) {
      this.index = index;
      this.unit = unit;
    }
  }

  Visit(Part root, List<Unit> units, Reporter reporter) {
    this.reporter = reporter;
    register(root);
    for (Unit unit : units) {
      Entry entry = new Entry(entries.size(), unit);
      entries.add(entry);
      locate(root, entry);
    }
  }

  /** Returns whether there is anything to run. */
  boolean arrange() throws Exception {
    for (Map.Entry<Part, List<Part>> container : kept.entrySet()) {
      container.getKey().keep(container.getValue());
    }
    return !kept.isEmpty();
  }

  /** Null for a test that was not asked for. */
  synchronized Unit unitOf(Object handle) {
    Entry entry = known(handle);
    return entry == null ? null : entry.unit;
  }

  synchronized void started(Object handle, String className, String name) {
    finished(runningHandle);
    runningHandle = handle;
    running = entryFor(handle, className, name);
    failure = null;
    assumptionFailed = false;
    if (running != null) {
      settleBefore(running.index);
      invocation = nextInvocation(running, handle);
      reporter.start(running.unit, invocation);
    }
  }

  synchronized void failed(String className, Throwable thrown) {
    if (runningHandle == null) {
      strays.putIfAbsent(className, thrown);
    } else if (failure == null) {
      failure = thrown;
    }
  }

  synchronized void assumptionFailed() {
    assumptionFailed = true;
  }

  synchronized void ignored(Object handle) {
    if (handle.equals(runningHandle)) {
      assumptionFailed = true;
      finished(handle);
      return;
    }
    Entry entry = known(handle);
    if (entry != null) {
      settleBefore(entry.index);
      reporter.skipped(entry.unit, nextInvocation(entry, handle));
    }
  }

  synchronized void finished(Object handle) {
    if (handle == null || !handle.equals(runningHandle)) {
      return;
    }
    runningHandle = null;
    if (running == null) {
      return;
    }
    if (failure != null) {
      reporter.failed(running.unit, invocation, failure);
    } else if (assumptionFailed) {
      reporter.skipped(running.unit, invocation);
    } else {
      reporter.passed(running.unit, invocation);
    }
  }

  synchronized void end() {
    finished(runningHandle);
    settleBefore(entries.size());
  }

  void restore() {
    for (Part container : kept.keySet()) {
      container.restore();
    }
  }

  /** Tests that were not asked for get an empty list, so that their events are passed over. */
  private void register(Part part) {
    for (Object handle : part.handles) {
      byHandle.put(handle, new ArrayList<>(1));
    }
    for (Part child : part.children()) {
      register(child);
    }
  }

  private void locate(Part root, Entry entry) {
    Part part = root;
    for (String key : entry.unit.address.path.substring(1).split("/", -1)) {
      if (part.child(key) == null) {
        entry.defect = part.defect(key);
        if (entry.defect == null) {
          reporter.missing(entry.unit);
        }
        return;
      }
      part = part.child(key);
    }
    entry.test = part;
    for (Object handle : part.handles) {
      byHandle.get(handle).add(entry);
    }
    keep(part);
  }

  /** Containers come before their children, which are listed as the order first reaches them. */
  private void keep(Part part) {
    if (part.parent == null) {
      return;
    }
    if (!kept.containsKey(part.parent)) {
      keep(part.parent);
      kept.put(part.parent, new ArrayList<>());
    }
    kept.get(part.parent).add(part);
  }

  /** Where several tests have one name, they take turns. */
  private Entry known(Object handle) {
    Entry last = null;
    for (Entry entry : byHandle.getOrDefault(handle, new ArrayList<>())) {
      if (!entry.unit.isFinished()) {
        return entry;
      }
      last = entry;
    }
    return last;
  }

  /** Some runners make up tests as they go, mostly under a name that starts like the method's. */
  private Entry entryFor(Object handle, String className, String name) {
    if (byHandle.containsKey(handle)) {
      return known(handle);
    }
    Entry best = null;
    int longest = -1;
    for (Entry entry : entries.subList(settled, entries.size())) {
      if (entry.test != null && (entries.size() == 1 || entry.test.className.equals(className))) {
        int shared = sharedPrefix(entry.test.name, name);
        if (shared > longest || (shared == 0 && longest == 0 && best.unit.isFinished())) {
          best = entry;
          longest = shared;
        }
      }
    }
    return best;
  }

  private static int sharedPrefix(String a, String b) {
    int length = 0;
    while (length < Math.min(a.length(), b.length()) && a.charAt(length) == b.charAt(length)) {
      length++;
    }
    return length;
  }

  private static String nextInvocation(Entry entry, Object handle) {
    boolean single = !entry.test.repeats && handle.equals(entry.test.handles.get(0));
    return single ? "" : "[" + ++entry.invocations + "]";
  }

  /** Fails the units that JUnit passed over because of an error; other errors were tear-downs. */
  private void settleBefore(int index) {
    Map<String, Throwable> tearDowns = new LinkedHashMap<>(strays);
    for (Entry entry : entries.subList(Math.min(settled, index), index)) {
      if (entry.unit.isFinished()) {
        continue;
      }
      if (entry.defect != null) {
        reporter.failed(entry.unit, "", entry.defect);
      } else if (entry.test != null && !strays.isEmpty()) {
        String source = sourceOfStray(entry);
        tearDowns.remove(source);
        reporter.failed(entry.unit, "", strays.get(source));
      }
    }
    settled = index;
    for (Map.Entry<String, Throwable> tearDown : tearDowns.entrySet()) {
      reporter.fixture(tearDown.getKey(), tearDown.getValue());
    }
    strays.clear();
  }

  private String sourceOfStray(Entry entry) {
    String source = entry.unit.className;
    return strays.containsKey(source)
        ? source
        : new ArrayList<>(strays.keySet()).get(strays.size() - 1);
  }
}
