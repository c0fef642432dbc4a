package dev.flaky.perturb;

import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What each test of a run in sequence reads and writes, step by step. A step is a line of the test
 * that uses the subject. An object is shared if two tests come to it, however they got hold of it.
 */
final class Uses {
  private static final int MOST_LETTERS_IN_A_STEP = 4;
  private static final int MOST_STEPS = 40;
  private static final int MOST_ASKED = 200;

  private final Map<Shared, Shared> objects = new HashMap<>();
  private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
  private final List<Use> shared = new ArrayList<>();
  private Map<String, Use> current = new HashMap<>();
  private int position = -1;
  private int invocation;
  private int test;
  private int line;
  private boolean hasBegun;

  /** One test's uses of one subject. */
  private static final class Use {
    String subject;
    int position;
    int invocation;
    int test;
    int line = -1;
    int count;
    int steps;
    int letters;
    boolean isShared;
    boolean changesWhatIsShared;

    /** Each step as letters, {@code r} or {@code w}. Those before the test began come first. */
    final StringBuilder text = new StringBuilder();
  }

  /** An object that may turn out to be shared, which it does not keep alive. */
  private static final class Shared extends WeakReference<Object> {
    final int hash;
    final List<Use> readers = new ArrayList<>(1);
    final List<Use> writers = new ArrayList<>(0);
    int firstTest = -1;
    boolean isShared;

    /** The field from which it was last read. */
    String name = "";

    Shared(Object object, ReferenceQueue<Object> queue) {
      super(object, queue);
      hash = System.identityHashCode(object);
    }

    @Override
    public int hashCode() {
      return hash;
    }

    @Override
    public boolean equals(Object other) {
      return other == this
          || (other instanceof Shared && get() != null && ((Shared) other).get() == get());
    }
  }

  synchronized void follow(int unit) {
    invocation = position == unit ? invocation + 1 : 0;
    position = unit;
    test++;
    hasBegun = false;
    current = new HashMap<>();
    Access.hearAllAgain();
    for (Reference<?> gone; (gone = collected.poll()) != null; ) {
      objects.remove(gone);
    }
  }

  synchronized void forget() {
    objects.clear();
    Access.hearAllAgain();
  }

  synchronized void testBegins() {
    hasBegun = true;
    line++;
    Access.hearAllAgain();
  }

  synchronized void nextLine() {
    line++;
  }

  synchronized boolean has(String subject) {
    return current.containsKey(subject);
  }

  synchronized boolean hasRoomFor(String subject) {
    Use use = current.get(subject);
    return use == null || use.count < MOST_ASKED;
  }

  /** Without an object, the subject is one that all tests have in common. */
  synchronized void add(String subject, boolean writes, Object object) {
    Use use = current.get(subject);
    if (use == null) {
      use = new Use();
      use.subject = subject;
      use.position = position;
      use.invocation = invocation;
      use.test = test;
      current.put(subject, use);
    }
    use.count++;
    if (hasBegun && use.line != line && use.steps < MOST_STEPS) {
      use.line = line;
      use.steps++;
      use.letters = 0;
      use.text.append(',');
    }
    if (use.letters++ < MOST_LETTERS_IN_A_STEP) {
      use.text.append(writes ? 'w' : 'r');
    } else if (writes) {
      use.text.setCharAt(use.text.length() - 1, 'w');
    }
    if (object == null) {
      share(use, writes);
    } else {
      link(use, writes, known(object));
    }
  }

  /** Names the value after its field. To read the field is then also to read the value. */
  synchronized void holds(String field, Object value, boolean isNoted) {
    Shared object = known(value);
    object.name = field;
    if (isNoted && current.containsKey(field)) {
      link(current.get(field), false, object);
    }
  }

  /** Empty if it was read from no field. */
  synchronized String name(Object value) {
    Shared object = objects.get(new Shared(value, null));
    return object == null ? "" : object.name;
  }

  /** Another JVM may write a file or a database that this one only reads. */
  synchronized List<String[]> messages() {
    Set<String> changed = new HashSet<>();
    for (Use use : shared) {
      if (use.changesWhatIsShared) {
        changed.add(use.subject);
      }
    }
    List<String[]> messages = new ArrayList<>();
    for (Use use : shared) {
      if (changed.contains(use.subject) || use.subject.matches("(?s)file:.*|database")) {
        String steps = use.text.toString();
        steps = use.changesWhatIsShared ? steps : steps.replace('w', 'r');
        messages.add(
            new String[] {"use", "" + use.position, "" + use.invocation, use.subject, steps});
      }
    }
    return messages;
  }

  private Shared known(Object value) {
    Shared object = new Shared(value, collected);
    Shared earlier = objects.putIfAbsent(object, object);
    return earlier == null ? object : earlier;
  }

  private void link(Use use, boolean writes, Shared object) {
    if (object.firstTest < 0) {
      object.firstTest = use.test;
    }
    if (!object.isShared && object.firstTest != use.test) {
      object.isShared = true;
      for (Use reader : object.readers) {
        share(reader, false);
      }
      for (Use writer : object.writers) {
        share(writer, true);
      }
    }
    List<Use> waiting = writes ? object.writers : object.readers;
    if (object.isShared) {
      share(use, writes);
    } else if (!waiting.contains(use)) {
      waiting.add(use);
    }
  }

  private void share(Use use, boolean writes) {
    if (!use.isShared) {
      shared.add(use);
    }
    use.isShared = true;
    use.changesWhatIsShared |= writes;
  }
}
