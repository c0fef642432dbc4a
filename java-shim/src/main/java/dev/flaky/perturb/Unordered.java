package dev.flaky.perturb;

import java.lang.reflect.Member;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides which order each collection and each listing gets. The JDK calls it from its first
 * moments, so it has no static initialiser.
 */
public final class Unordered extends Perturbation {
  /** Each pass copies the collection, so larger ones are left alone. */
  private static final int MAX_SIZE = 10_000;

  private static final String FICKLE = "fickle-";

  private static Unordered active;

  private final boolean isFickle;
  private final Arrangement covered;
  private final Arrangement others;
  private final Order untouched = new Order(null, 0, "", null);

  /** How many collections each class has walked in this test. It sets equal ones apart. */
  private final Map<String, Integer> walked = new HashMap<>();

  private Unordered(Plan plan) {
    super(plan);
    covered = new Arrangement(plan.get("order").replace(FICKLE, ""));
    isFickle = plan.get("order").startsWith(FICKLE);
    others = new Arrangement(plan.get("others"));
  }

  static Perturbation start(Plan plan) {
    active = new Unordered(plan);
    return active;
  }

  @Override
  synchronized void reset(String name) {
    walked.clear();
  }

  /** Called by each constructor, for the collection's first state. */
  public static Object created(Object collection) {
    Unordered self = active;
    boolean wanted = self != null && self.trace.on && !(collection instanceof LinkedHashMap);
    return wanted ? new Throwable() : null;
  }

  /** Called before each pass over a collection. Null lets the JDK's own code go on. */
  public static Walk walk(Reorderable collection, int part) {
    Unordered self = active;
    if (self == null
        || collection instanceof LinkedHashMap
        || collection.flakyState() == self.untouched
        || !self.callers.enter()) {
      return null;
    }
    try {
      int size = collection.flakyItems().size();
      Order order = size < 2 || size > MAX_SIZE ? self.untouched : self.orderOf(collection);
      if (order == self.untouched) {
        return null;
      }
      self.trace.add("collection", order.site, "", order.origin);
      return new Walk(collection, part, order.arrangement, order.key);
    } finally {
      self.callers.leave();
    }
  }

  /** Called with each array of members or annotations that reflection returns. */
  public static Object[] reflected(Object[] items, Object subject) {
    if (active == null) {
      return items;
    }
    if (subject instanceof Member) {
      return active.listed("members", items, ((Member) subject).getName());
    }
    Class<?> type = (Class<?>) subject;
    // Jupiter lists the annotations of its own annotations dozens of times for each test.
    if (type.isAnnotation() && Callers.isOfTheJdkOrAFramework(type.getName())) {
      return items;
    }
    boolean patched = Reorderable.class.isAssignableFrom(type);
    return active.listed("members", patched ? withoutOurs(items) : items, type.getName());
  }

  /** Called with the names in a directory, or with null if it could not be read. */
  public static String[] fileNames(String[] names) {
    return active == null || names == null ? names : active.listed("files", names, "");
  }

  public static boolean isOn() {
    return active != null;
  }

  /** Called with the numbers of the rows of a query, and the project's line that asked it. */
  public static void rows(Integer[] numbers, String site) {
    Unordered self = active;
    if (self != null && self.callers.enter()) {
      try {
        self.trace.add("rows", site, "", new Throwable());
        boolean isCovered = !self.trace.on || self.plan.covers(site);
        long key = mix(site.replaceAll(":\\d+", "").hashCode(), self.count(site));
        (isCovered ? self.covered : self.others).apply(Arrays.asList(numbers), key);
      } finally {
        self.callers.leave();
      }
    }
  }

  /** Called with the iterator of a directory stream. */
  public static Iterator<Path> paths(Iterator<Path> paths) {
    if (active == null) {
      return paths;
    }
    List<Path> all = new ArrayList<>();
    while (paths.hasNext()) {
      all.add(paths.next());
    }
    Path[] listed = active.listed("files", all.toArray(new Path[0]), "");
    return Collections.unmodifiableList(Arrays.asList(listed)).iterator();
  }

  /** The first pass settles the order, so that all later ones agree with it, whoever makes them. */
  private Order orderOf(Reorderable collection) {
    Object state = collection.flakyState();
    if (state instanceof Order) {
      return (Order) state;
    }
    String client = callers.client();
    Order order = client == null ? untouched : order(client, count(client), (Throwable) state);
    synchronized (this) {
      if (!(collection.flakyState() instanceof Order)) {
        collection.flakyState(order);
      }
      return (Order) collection.flakyState();
    }
  }

  private synchronized int count(String client) {
    int count = walked.getOrDefault(client, 0);
    walked.put(client, count + 1);
    return count;
  }

  /** Unless the plan is fickle, a class that asks twice about one subject gets one answer. */
  private <T> T[] listed(String what, T[] items, String subject) {
    if (items.length < 2 || !callers.enter()) {
      return items;
    }
    try {
      String client = callers.client();
      if (client != null) {
        Order order = order(client, subject.hashCode() + (isFickle ? count(client) : 0), null);
        trace.add(what, order.site, "", order.origin);
        order.arrangement.apply(Arrays.asList(items), order.key);
      }
      return items;
    } finally {
      callers.leave();
    }
  }

  private Order order(String client, int salt, Throwable creation) {
    long key = mix(client.hashCode(), salt);
    if (!trace.on) {
      return new Order(covered, key, "", null);
    }
    boolean known = creation != null && !Callers.site(creation).isEmpty();
    Throwable origin = known ? creation : new Throwable();
    String site = Callers.site(origin);
    return new Order(plan.covers(site) ? covered : others, key, site, origin);
  }

  /** Hides the members that the patch added from code that reflects on a collection. */
  private static Object[] withoutOurs(Object[] items) {
    List<Object> kept = new ArrayList<>();
    for (Object item : items) {
      Member member = item instanceof Member ? (Member) item : null;
      if (member == null || !member.isSynthetic() || !member.getName().startsWith("flaky")) {
        kept.add(item);
      }
    }
    return kept.toArray(Arrays.copyOf(items, 0));
  }

  private static final class Order {
    final Arrangement arrangement;
    final long key;
    final String site;
    final Throwable origin;

    Order(Arrangement arrangement, long key, String site, Throwable origin) {
      this.arrangement = arrangement;
      this.key = key;
      this.site = site;
      this.origin = origin;
    }
  }
}
