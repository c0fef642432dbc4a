package dev.flaky.perturb;

import java.io.File;
import java.net.InetSocketAddress;
import java.nio.file.FileSystems;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/**
 * Hears of each use of what tests may share. It notes them for the engine, or passes them to the
 * overlap in hand. The JDK calls it from its first moments, so it has no static initialiser.
 */
public final class Sharing extends Perturbation {
  private static Sharing active;

  private final Uses uses = new Uses();
  private final FileNames files = new FileNames();

  /** The values that the test's line has taken from fields, of which some may be mocks. */
  private final List<Object> loaded = new ArrayList<>();

  private final List<Access> loadedAt = new ArrayList<>();
  private final boolean isWatching;
  private volatile Overlap overlap;
  private volatile boolean isOn;

  /** Whether anything was used since the last line of a test. */
  private volatile boolean isInAStep;

  private Sharing(Plan plan) {
    super(plan);
    isWatching = !plan.get("watch").isEmpty();
  }

  static Perturbation start(Plan plan) {
    active = new Sharing(plan);
    return active;
  }

  /** Whether that folder holds the classes of tests. */
  public static boolean holdsTests(File folder) {
    String[] folders = active == null ? new String[0] : active.plan.get("tests").split("\t", -1);
    for (String name : folders) {
      if (FileNames.real(new File(name)).equals(FileNames.real(folder))) {
        return true;
      }
    }
    return false;
  }

  /** What follows belongs to the unit at that position, from the set-up of its class on. */
  public static void follow(int position) {
    if (active != null && active.isWatching) {
      active.uses.follow(position);
      active.isOn = true;
    }
  }

  /** Returns what the tests have shared, as messages. */
  public static List<String[]> end() {
    if (active == null || !active.isWatching) {
      return Collections.emptyList();
    }
    active.isOn = false;
    return active.uses.messages();
  }

  /** Null ends it. */
  static void direct(Overlap overlap) {
    active.overlap = overlap;
    active.isOn = overlap != null;
    active.uses.forget();
  }

  static Plan plan() {
    return active.plan;
  }

  @Override
  void reset(String name) {
    uses.testBegins();
  }

  @Override
  void testEnded() {
    isOn = overlap != null;
  }

  /** Called at each line of a test's class. */
  public static void line() {
    Sharing self = active;
    if (self != null && self.isInAStep) {
      self.isInAStep = false;
      self.endStep();
    }
  }

  /** Called before a use of a field, or of what its access names. The owner may be null. */
  public static void uses(Object owner, int number) {
    Sharing self = active;
    if (self != null && self.isOn) {
      Access access = Access.numbered(number);
      if (access.isDue() && self.callers.enter()) {
        try {
          self.note(access.subject(), access.writes, owner);
        } finally {
          self.callers.leave();
        }
      }
    }
  }

  /** Called with the value that was read from a field. */
  public static void holds(Object value, int number) {
    Sharing self = active;
    if (self != null && self.isOn && value != null && Access.numbered(number).isDue()) {
      self.noteValue(value, Access.numbered(number));
    }
  }

  /** Called before a method whose name says that it changes its object. */
  public static void changes(Object receiver, int number) {
    Sharing self = active;
    if (self != null && self.isOn && receiver != null && Access.numbered(number).isDue()) {
      // The project's own objects show their changes through their fields.
      String subject = Point.isOwn(receiver.getClass().getName()) ? "" : self.uses.name(receiver);
      self.noteGuarded(subject, true, receiver);
    }
  }

  /** Called before a test stubs, verifies or resets a mock. */
  public static void mocks() {
    Sharing self = active;
    if (self == null || !self.isOn) {
      return;
    }
    Object[] values;
    Access[] fields;
    synchronized (self) {
      values = self.loaded.toArray();
      fields = self.loadedAt.toArray(new Access[0]);
    }
    for (int index = 0; index < values.length; index++) {
      if (!fields[index].type.startsWith("java.lang.")) {
        self.noteGuarded("mock:" + fields[index].type, true, values[index]);
      }
    }
  }

  /** Called by the JDK, as the next ones are, with such a subject as {@code default:locale}. */
  public static void asks(String subject, boolean writes) {
    Sharing self = active;
    if (self != null && self.isOn && self.callers.enter()) {
      try {
        if (self.isWanted(subject)
            && self.callers.client() != null
            && (writes || self.uses.has(subject) || !isInAnInitialiser())) {
          self.note(subject, writes, null);
        }
      } finally {
        self.callers.leave();
      }
    }
  }

  public static void property(String name, boolean writes) {
    if (active != null && active.isOn && name != null) {
      asks("property:".concat(name), writes);
    }
  }

  /** Takes a {@code File} or a {@code Path}. */
  public static void file(Object file, boolean writes) {
    Sharing self = active;
    if (self == null || !self.isOn || file == null || !self.callers.enter()) {
      return;
    }
    String name = "";
    try {
      if (file instanceof File || ((Path) file).getFileSystem().equals(FileSystems.getDefault())) {
        name = self.files.subject(file.toString());
      }
    } finally {
      self.callers.leave();
    }
    if (!name.isEmpty()) {
      asks(name, writes);
    }
    // Whoever deletes the folder takes the file away.
    if (writes && name.lastIndexOf('/') > name.lastIndexOf('}') + 1) {
      asks(name.substring(0, name.lastIndexOf('/')), false);
    }
  }

  /** The options come as a set or as an array. */
  public static void opens(Object path, Object options) {
    if (active != null && active.isOn && options != null) {
      Object[] all = options instanceof Set ? ((Set<?>) options).toArray() : (OpenOption[]) options;
      List<Object> given = Arrays.asList(all);
      file(
          path,
          given.contains(StandardOpenOption.WRITE) || given.contains(StandardOpenOption.APPEND));
    }
  }

  public static void binds(Object address) {
    if (address instanceof InetSocketAddress && ((InetSocketAddress) address).getPort() > 0) {
      asks("port:".concat(Integer.toString(((InetSocketAddress) address).getPort())), true);
    }
  }

  /** That runs for whichever test comes first, and the other may have to wait for it. */
  static boolean isInAnInitialiser() {
    for (StackTraceElement frame : new Throwable().getStackTrace()) {
      if (frame.getMethodName().equals("<clinit>")) {
        return true;
      }
    }
    return false;
  }

  private boolean isWanted(String subject) {
    Overlap current = overlap;
    return current == null ? uses.hasRoomFor(subject) : current.subject.equals(subject);
  }

  private void noteValue(Object value, Access field) {
    if (!callers.enter()) {
      return;
    }
    try {
      uses.holds(field.subject(), value, isWatching);
      synchronized (this) {
        if (field.isInATest) {
          loaded.add(value);
          loadedAt.add(field);
          isInAStep = true;
        }
      }
    } finally {
      callers.leave();
    }
  }

  private void noteGuarded(String subject, boolean writes, Object object) {
    if (callers.enter()) {
      try {
        note(subject, writes, object);
      } finally {
        callers.leave();
      }
    }
  }

  private void note(String subject, boolean writes, Object object) {
    Overlap current = overlap;
    if (subject.isEmpty()) {
      return;
    }
    if (current == null) {
      uses.add(subject, writes, object);
    } else if (current.subject.equals(subject) && !isInAnInitialiser()) {
      current.use(writes);
    }
    isInAStep = true;
  }

  private void endStep() {
    synchronized (this) {
      loaded.clear();
      loadedAt.clear();
    }
    uses.nextLine();
    Overlap current = overlap;
    if (current != null && callers.enter()) {
      try {
        current.line();
      } finally {
        callers.leave();
      }
    }
  }
}
