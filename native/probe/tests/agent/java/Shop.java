package shop;

import java.util.*;
import java.util.concurrent.*;
import java.util.logging.Logger;

/** State for the scenes to change. */
final class Shop {
  enum Mode {
    FAST,
    SAFE;
    int uses;
  }

  static class Rates {
    static String provider = "live";
    static final List<String> NAMES = Collections.unmodifiableList(Arrays.asList("a", "b"));
    static final ThreadLocal<String> USER = new ThreadLocal<>();
    static final ThreadLocal<List<String>> BUFFER = ThreadLocal.withInitial(ArrayList::new);
  }

  static class Bare {
    static int count;
  }

  static class Registry {
    static final Registry INSTANCE = new Registry();
    final Map<String, Integer> entries = new HashMap<>();
    final Logger log = Logger.getLogger("shop");
    final ClassLoader loader = getClass().getClassLoader();
    final Thread owner = Thread.currentThread();
  }

  static class Client {
    static final Object[] LINKS = {Registry.INSTANCE, Mode.FAST, Logger.getGlobal()};
  }

  static class Holder {
    static Object value;
    static String apiToken;
  }

  static class Node {
    final Node[] links = new Node[8];
    int mark;

    @Override
    public int hashCode() {
      throw new AssertionError("the probe ran project code");
    }

    @Override
    public String toString() {
      throw new AssertionError("the probe ran project code");
    }
  }

  static class Untouched {
    static Object state = System.setProperty("untouched", "initialised");
  }

  static class Broken {
    static int value = Integer.parseInt("x");
  }

  static List<Collection<Object>> collections() {
    return Arrays.asList(
        new ArrayList<>(),
        new Vector<>(),
        new LinkedList<>(),
        new ArrayDeque<>(),
        new PriorityQueue<>(),
        new HashSet<>(),
        new LinkedHashSet<>(),
        new TreeSet<>(),
        new CopyOnWriteArrayList<>(),
        new CopyOnWriteArraySet<>(),
        new ConcurrentLinkedQueue<>(),
        new ConcurrentLinkedDeque<>(),
        new LinkedBlockingQueue<>(),
        new LinkedBlockingDeque<>(),
        new ArrayBlockingQueue<>(500),
        new ConcurrentSkipListSet<>(),
        ConcurrentHashMap.newKeySet(),
        Collections.synchronizedList(new ArrayList<>()));
  }

  static List<Map<Object, Object>> maps() {
    return Arrays.asList(
        new HashMap<>(),
        new LinkedHashMap<>(),
        new TreeMap<>(),
        new Hashtable<>(),
        new Properties(),
        new IdentityHashMap<>(),
        new WeakHashMap<>(),
        new ConcurrentHashMap<>(),
        new ConcurrentSkipListMap<>(),
        Collections.synchronizedMap(new HashMap<>()));
  }

  /** Far more objects than the probe may read, in cycles, under keys that hash by identity. */
  static Map<Object, Node> web() {
    Node[] nodes = new Node[50_000];
    Arrays.setAll(nodes, index -> new Node());
    Map<Object, Node> web = new HashMap<>();
    for (int index = 0; index < nodes.length; index++) {
      nodes[index].mark = index;
      for (int link = 0; link < 8; link++) {
        nodes[index].links[link] = nodes[(index * 31 + link) % nodes.length];
      }
      if (index < 40) {
        web.put(new Object(), nodes[index]);
      }
    }
    return web;
  }
}
