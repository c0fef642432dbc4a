package dev.flaky.runner;

import dev.flaky.database.Checkpoint;
import dev.flaky.perturb.agent.StateAgent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;

/** Runs a witness for as long as the probe asks, and has state put back ahead of its victim. */
public final class Prover {
  private static final String SEPARATOR = "\0";

  /** The thread whose writes are being looked for, and on whose behalf. */
  private static volatile Thread tracedThread;

  private static Prover tracer;

  private final Reporter reporter;
  private final List<Unit> warmUp;
  private final List<Unit> witness;
  private final Unit firstCulprit;
  private final Unit lastCulprit;
  private final Unit victim;
  private final String invocation;
  private final String json;
  private final List<String> guesses;
  private final List<String[]> inserted = new ArrayList<>();
  private boolean sharesItsClass;
  private Moment first;
  private Moment latest;
  private boolean hasPutBack;
  private boolean hasPassed;
  private boolean hasFailed;
  private List<String> traced = Collections.emptyList();
  private List<Object> tracedValues;
  private Throwable lastWrite;

  /** {@code units} begin with the one that has the question. */
  Prover(List<Unit> units, Reporter reporter) {
    List<String> fields = units.get(0).question;
    int[] numbers = fields.subList(0, 5).stream().mapToInt(Integer::parseInt).toArray();
    this.reporter = reporter;
    warmUp = units.subList(0, numbers[0]);
    witness = units.subList(numbers[0], numbers[0] + numbers[1]);
    firstCulprit = witness.get(numbers[2]);
    lastCulprit = witness.get(numbers[3]);
    victim = witness.get(numbers[4]);
    invocation = fields.get(5);
    json = fields.get(6);
    guesses = fields.subList(7, fields.size());
  }

  /** Returns how many units it took. */
  int run(Schedule schedule) throws Exception {
    schedule.inSequence(warmUp);
    if (warmUp.isEmpty()) {
      guesses.forEach(Prover::initialiseClassOf);
    } else {
      Checkpoint.reclaimIds();
    }
    int next = witness.indexOf(lastCulprit) + 1;
    sharesItsClass = schedule.sharesAFixture(witness, next);
    first = new Moment(guesses);
    open(json);
    String reply = "";
    while (reply.isEmpty()) {
      reporter.beginRun(this);
      witness.forEach(unit -> unit.finished = false);
      latest = null;
      hasPutBack = hasPassed = hasFailed = false;
      traced = split(traced());
      schedule.inSequence(witness);
      tracedThread = null;
      reply = endRun(hasPassed && !hasFailed);
      first.putBack(name -> true);
    }
    reporter.endRuns();
    reporter.send(inserted);
    String frames = lastWrite == null ? "" : StateAgent.ownFrames(lastWrite);
    reporter.send(
        Collections.singletonList(
            new String[] {
              "reply",
              Integer.toString((warmUp.isEmpty() ? witness : warmUp).get(0).position),
              reply,
              frames
            }));
    return warmUp.size() + witness.size();
  }

  /** A class or a test begins with this unit. */
  void begins(Unit unit, boolean isItsClass) {
    if (unit.position >= firstCulprit.position
        && latest == null
        && !(isItsClass && sharesItsClass)) {
      boolean isAtTheStart = isItsClass && unit == witness.get(0);
      latest = isAtTheStart ? first : new Moment(guesses);
      if (!isAtTheStart) {
        mark();
      }
      tracer = this;
      tracedValues = tracedValues();
      tracedThread = traced.isEmpty() ? null : Thread.currentThread();
    }
    if (unit.position > lastCulprit.position && !hasPutBack) {
      putPartBack();
    }
  }

  void ends(Unit unit, String ended, String status) {
    // Its classmate is made, and may read the state, before it is said to begin.
    if (unit == lastCulprit && sharesItsClass) {
      putPartBack();
    }
    if (unit == victim && (invocation.isEmpty() || ended.isEmpty() || invocation.equals(ended))) {
      hasPassed |= status.equals("passed");
      hasFailed |= status.equals("failed");
    }
  }

  /** Called by the project's code. */
  public static void mayHaveWritten() {
    if (tracedThread == Thread.currentThread()) {
      tracedThread = null;
      int written = wasWritten();
      List<Object> values = tracer.tracedValues();
      if (written > 0 || !values.equals(tracer.tracedValues)) {
        tracer.tracedValues = values;
        tracer.lastWrite = new Throwable();
      }
      tracedThread = written < 0 ? null : Thread.currentThread();
    }
  }

  private List<Object> tracedValues() {
    List<Object> values = new ArrayList<>();
    for (String name : traced) {
      values.add(Settings.get(name));
    }
    return values;
  }

  private void putPartBack() {
    if (latest == null) {
      return;
    }
    hasPutBack = true;
    tracedThread = null;
    if (!traced.isEmpty()) {
      inserted.clear();
      inserted.addAll(latest.databases.inserted());
      traced.stream()
          .map(Checkpoint::origin)
          .filter(Objects::nonNull)
          .findFirst()
          .ifPresent(origin -> lastWrite = origin);
    }
    List<String> changes = latest.databases.changes();
    latest
        .settings
        .changed()
        .forEach(name -> changes.addAll(Arrays.asList(name, "as it was", "changed")));
    latest.putBack(split(putBack(String.join(SEPARATOR, changes)))::contains);
  }

  /** So that the field has its first value in the copy. */
  private static void initialiseClassOf(String state) {
    try {
      if (!state.contains(":")) {
        Class.forName(state.substring(0, state.lastIndexOf('.')));
      }
    } catch (ClassNotFoundException | LinkageError notYet) {
      // The runs then show that it was not put back.
      return;
    }
  }

  private static List<String> split(String names) {
    return names.isEmpty() ? Collections.emptyList() : Arrays.asList(names.split(SEPARATOR, -1));
  }

  /** Copies the heap. */
  private static native String open(String question);

  /** Copies it again, for this run alone. */
  private static native String mark();

  /**
   * Takes a name and two values for each change outside the heap. Returns the names of those to put
   * back.
   */
  private static native String putBack(String changes);

  /** Puts the whole heap back. Returns the reply, or nothing if the witness is to run again. */
  private static native String endRun(boolean passed);

  /** The names of the state whose writes this run looks for. */
  private static native String traced();

  /**
   * 1 if that state in the heap has changed since the last call, 0 if not, and -1 once time is up.
   */
  private static native int wasWritten();

  /** What lies outside the probe's copy. */
  private static final class Moment {
    final Checkpoint databases = new Checkpoint();
    final Settings settings;

    Moment(List<String> guesses) {
      settings = new Settings(guesses);
    }

    void putBack(Predicate<String> isWanted) {
      settings.putBack(isWanted);
      databases.putBack(isWanted);
    }
  }
}
