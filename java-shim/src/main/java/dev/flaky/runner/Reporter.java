package dev.flaky.runner;

import dev.flaky.database.Databases;
import dev.flaky.perturb.Inputs;
import dev.flaky.perturb.Perturbation;
import dev.flaky.perturb.Sharing;
import dev.flaky.perturb.Threads;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Tells the engine what happens to each unit, and lets the probe look in between. */
public final class Reporter {
  private static final int RESERVE_BYTES = 1 << 20;

  private final Channel channel;
  private final Set<String> warned = new HashSet<>();
  private final Consumer<Throwable> stuck = new GiveUp();
  private boolean probed;
  private Prover prover;
  private Unit entered;
  private Unit followed;
  private Unit running;
  private String runningInvocation = "";

  /** Given up when a test fills the heap, so that its failure can still be described. */
  private final List<byte[]> reserve = new ArrayList<>();

  Reporter(Channel channel, boolean probed) {
    this.channel = channel;
    this.probed = probed;
  }

  /** The class of this unit is about to begin. Ends the class before it. */
  public synchronized void enter(Unit unit) {
    classEnded();
    entered = unit;
    channel.send("enter", Integer.toString(unit.position));
    follow(unit);
    if (prover != null) {
      prover.begins(unit, true);
    }
  }

  public synchronized void start(Unit unit, String invocation) {
    running = unit;
    runningInvocation = invocation;
    channel.send("start", Integer.toString(unit.position), invocation);
    follow(unit);
    Databases.look(false, false);
    if (probed) {
      Probe.testStarts();
    }
    if (prover != null) {
      prover.begins(unit, false);
    }
    Perturbation.testStarts(unit.className + unit.address.path);
  }

  public void passed(Unit unit, String invocation) {
    finish(unit, invocation, "passed", null);
  }

  public void skipped(Unit unit, String invocation) {
    finish(unit, invocation, "skipped", null);
  }

  public void failed(Unit unit, String invocation, Throwable thrown) {
    finish(unit, invocation, "failed", thrown);
  }

  /**
   * Ends the units that never ran: they fail with what their class threw, or are skipped if that is
   * null. Returns whether there were any.
   */
  public synchronized boolean settle(List<Unit> units, Throwable thrown) {
    boolean any = false;
    for (Unit unit : units) {
      if (!unit.finished) {
        finish(unit, "", thrown == null ? "skipped" : "failed", thrown);
        any = true;
      }
    }
    return any;
  }

  /** A class-level tear-down threw. */
  public synchronized void fixture(String className, Throwable thrown) {
    send(thrown, className, "fixture", className);
  }

  public synchronized void classEnded() {
    if (entered != null) {
      entered = null;
      sendState(true);
    }
  }

  /** A unit that discovery saw is not there in this JVM. */
  public void missing(Unit unit) {
    warn(unit.className + " does not have the same tests in every JVM; absent ones are skipped");
  }

  /** The build would run tests at the same time, because of this setting. */
  public void parallel(String setting, boolean canBeSearched) {
    channel.send("parallel", setting, Boolean.toString(canBeSearched));
  }

  public synchronized void warn(String text) {
    if (warned.add(text)) {
      channel.send("warning", text);
    }
  }

  /** A candidate that cannot even be looked at would stop the build, but need not stop us. */
  public void unloadable(String className, Throwable thrown) {
    warn(className + " is left out, as it cannot be loaded: " + Failure.summary(thrown));
  }

  synchronized void begin(List<Unit> order) {
    reserve.add(new byte[RESERVE_BYTES]);
    look(true);
    Perturbation.begin();
    if (!order.isEmpty()) {
      // A framework may initialise classes before their turn.
      answer(order.get(0));
    }
  }

  /** Blames the running test, or else the class at hand. Always finishes a unit, if one is left. */
  synchronized void escaped(List<Unit> units, Throwable thrown) {
    if (running != null) {
      failed(running, runningInvocation, thrown);
      return;
    }
    List<Unit> blamed = new ArrayList<>();
    for (Unit unit : units) {
      if (!unit.finished
          && (blamed.isEmpty() || blamed.get(0).address.owner.equals(unit.address.owner))) {
        blamed.add(unit);
      }
    }
    if (!settle(blamed, thrown)) {
      fixture(units.get(units.size() - 1).className, thrown);
    }
  }

  private synchronized void finish(Unit unit, String invocation, String status, Throwable thrown) {
    boolean ran = running != null;
    running = null;
    unit.finished = true;
    if (thrown instanceof OutOfMemoryError) {
      reserve.clear();
    }
    Perturbation.testEnded(unit.locator);
    followed = null;
    send(Threads.end(thrown));
    send(thrown, unit.className, "finish", Integer.toString(unit.position), invocation, status);
    if (ran) {
      sendState(false);
    }
    if (prover != null) {
      prover.ends(unit, invocation, status);
    }
  }

  /** The state has been put back, which is no test's doing. */
  synchronized void beginRun(Prover asking) {
    prover = asking;
    look(true);
    channel.send("again");
  }

  synchronized void endRuns() {
    prover = null;
    look(true);
  }

  private void follow(Unit unit) {
    if (followed != unit) {
      followed = unit;
      answer(unit);
      Threads.follow(unit.holds, stuck);
      Sharing.follow(unit.position);
    }
  }

  private void answer(Unit unit) {
    Inputs.follow(unit, unit.className, unit.className + unit.address.path, unit.answer, stuck);
  }

  /** The test's thread will never come back, so the rest of the order needs another JVM. */
  private final class GiveUp implements Consumer<Throwable> {
    @Override
    public void accept(Throwable thrown) {
      synchronized (Reporter.this) {
        if (followed != null) {
          failed(followed, running == null ? "" : runningInvocation, thrown);
          Exit.atOnce();
        }
      }
    }
  }

  synchronized void send(List<String[]> messages) {
    for (String[] message : messages) {
      channel.send(message);
    }
  }

  private void send(Throwable thrown, String className, String... head) {
    if (thrown == null) {
      channel.send(head);
      return;
    }
    String[] fields = Arrays.copyOf(head, head.length + 4);
    Arrays.fill(fields, head.length, fields.length, "");
    fields[head.length] = thrown.getClass().getName();
    try {
      fields[head.length + 1] = Failure.message(thrown);
      fields[head.length + 2] = Failure.site(thrown, className);
      fields[head.length + 3] = Failure.trace(thrown);
    } catch (OutOfMemoryError stillFull) {
      reserve.clear();
    }
    channel.send(fields);
  }

  private void sendState(boolean classEnded) {
    String observation = look(classEnded);
    if (observation != null) {
      channel.send("state", observation);
    }
    send(Databases.look(!classEnded, classEnded));
  }

  private String look(boolean classEnded) {
    try {
      return probed ? Probe.look(classEnded) : null;
    } catch (Throwable thrown) {
      probed = false;
      warn("The state probe failed, so the run goes on without it: " + Failure.summary(thrown));
      return null;
    }
  }
}
