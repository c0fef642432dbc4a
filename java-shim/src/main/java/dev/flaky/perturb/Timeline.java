package dev.flaky.perturb;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What the threads of one test did, and when. {@link Threads} guards it. */
final class Timeline {
  /** Of one thread to one point. The latest is kept as well. */
  private static final int VISITS_OF_THE_TEST = 8;

  private static final int VISITS_OF_A_WORKER = 3;
  private static final int MOST_KEPT = 20_000;
  private static final int MOST_SENT = 600;
  private static final int LAST_LOOKS = 100;

  final long began = System.nanoTime();
  private final boolean withStacks;
  private final int looksOfASpin;
  private final List<Event> events = new ArrayList<>();

  /** How often the test's thread, and all the others together, have come to each point. */
  private final IdentityHashMap<Point, int[]> counts = new IdentityHashMap<>();

  /** Until this is set, the test's class is being set up. */
  boolean testBegan;

  long progress;

  static final class Event {
    Point point;
    Party party;
    boolean byTheTest;
    boolean inFixture;
    int visit;
    long at;
    long length;
    long limit;
    String frames = "";
    boolean wasHeld;
  }

  static final class Visits {
    int count;
    Event latest;
  }

  Timeline(Plan plan) {
    withStacks = plan.get("trace").equals("stacks");
    looksOfASpin = Integer.parseInt(plan.get("spin"));
  }

  int count(Point point, boolean byTheTest) {
    int[] both = counts.get(point);
    if (both == null) {
      both = new int[2];
      counts.put(point, both);
    }
    progress++;
    return ++both[byTheTest ? 0 : 1];
  }

  /** Visits past the first few overwrite each other, unless the thread was held at one. */
  Event add(Party party, boolean byTheTest, Point point, int visit) {
    Visits visits = party.visits.get(point);
    if (visits == null) {
      visits = new Visits();
      party.visits.put(point, visits);
    }
    int kept = byTheTest ? VISITS_OF_THE_TEST : VISITS_OF_A_WORKER;
    if (visits.count++ <= kept || visits.latest.wasHeld) {
      visits.latest = addAnew(party, byTheTest, point);
      if (withStacks) {
        visits.latest.frames = Point.ownFrames(new Throwable().getStackTrace());
      }
    }
    visits.latest.visit = visit;
    visits.latest.at = System.nanoTime();
    return visits.latest;
  }

  Event addAnew(Party party, boolean byTheTest, Point point) {
    Event event = new Event();
    event.point = point;
    event.party = party;
    event.byTheTest = byTheTest;
    event.inFixture = !testBegan;
    event.at = System.nanoTime();
    if (events.size() < MOST_KEPT || point.action.equals(Point.WAIT)) {
      events.add(event);
    }
    return event;
  }

  /** Takes in a hold that began during the last test. */
  void carryOver(Event held) {
    held.at = began;
    events.add(held);
  }

  /** As messages to the engine. Of a long one, the reads and writes in the middle are left out. */
  List<String[]> messages(long failedAt, boolean isStuck) {
    List<Event> telling = telling();
    List<String[]> messages = new ArrayList<>();
    IdentityHashMap<Party, Integer> numbers = new IdentityHashMap<>();
    for (int index = 0; index < telling.size(); index++) {
      Event event = telling.get(index);
      boolean isAtAnEnd = Math.min(index, telling.size() - 1 - index) < MOST_SENT / 2;
      if (isAtAnEnd || !isAccess(event) || event.wasHeld) {
        numbers.putIfAbsent(event.party, numbers.size());
        messages.add(message(event, numbers.get(event.party)));
      }
    }
    if (!messages.isEmpty()) {
      String end = micros(System.nanoTime() - began);
      messages.add(new String[] {"timeline", end, micros(failedAt - began), "" + isStuck});
    }
    return messages;
  }

  /** Without the accesses to what no other thread touches, or none changes. */
  private List<Event> telling() {
    Map<String, Party> firstUsers = new HashMap<>();
    Set<String> shared = new HashSet<>();
    Set<String> changed = new HashSet<>();
    IdentityHashMap<Party, Event> lastDeeds = new IdentityHashMap<>();
    for (Event event : events) {
      Party first = firstUsers.putIfAbsent(event.point.subject, event.party);
      if (first != null && first != event.party) {
        shared.add(event.point.subject);
      }
      if (isAccess(event) && !event.point.action.equals(Point.READ)) {
        changed.add(event.point.subject);
        Event last = lastDeeds.get(event.party);
        if (!event.byTheTest && (last == null || event.at - last.at > 0)) {
          lastDeeds.put(event.party, event);
        }
      }
    }
    List<Event> telling = new ArrayList<>();
    // The worker that the test's last looks were about may have been held before it got there.
    int ofTheTest = 0;
    for (Event event : events) {
      ofTheTest += event.byTheTest ? 1 : 0;
    }
    for (Event event : events) {
      if ((event.byTheTest && ofTheTest-- <= LAST_LOOKS && withStacks)
          || !isAccess(event)
          || (shared.contains(event.point.subject) && changed.contains(event.point.subject))
          || lastDeeds.get(event.party) == event
          || (event.byTheTest && counts.get(event.point)[0] > looksOfASpin)
          || event.wasHeld) {
        telling.add(event);
      }
    }
    return telling;
  }

  private static boolean isAccess(Event event) {
    String action = event.point.action;
    return action.equals(Point.READ)
        || action.equals(Point.WRITE)
        || action.equals(Point.MODIFY)
        || action.equals(Point.LOCK)
        || action.equals(Point.CALL);
  }

  private String[] message(Event event, int thread) {
    return new String[] {
      "event",
      Integer.toString(thread),
      event.party.thread.getName(),
      event.byTheTest ? "test" : "worker",
      event.point.action,
      event.point.site,
      Integer.toString(event.visit),
      event.point.subject,
      micros(event.at - began),
      micros(event.length),
      micros(event.limit),
      Boolean.toString(event.inFixture),
      Boolean.toString(event.wasHeld),
      event.frames
    };
  }

  private static String micros(long nanos) {
    return Long.toString(NANOSECONDS.toMicros(Math.max(nanos, 0)));
  }
}
