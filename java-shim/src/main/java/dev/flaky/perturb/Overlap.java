package dev.flaky.perturb;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes two tests take turns: the victim runs to its stop, the culprit to its own, the victim to
 * its end, and then the culprit. Only one runs at a time, so each use is that one's.
 */
public final class Overlap implements AutoCloseable {
  private static final int MOST_EVENTS = 40;

  final String subject;

  /** The culprit runs to its end first, and the victim is as slow at its stop as it would be. */
  private final boolean isApart;

  private final Side victim;
  private final Side culprit;
  private final RandomAccessFile file;
  private final Turns turns;
  private final List<String[]> events = new ArrayList<>();
  private final long began = System.nanoTime();
  private volatile long culpritBegan = began;
  private volatile long culpritTook;

  /** With a number, the other test is in another JVM, which gives this overlap the same one. */
  public Overlap(String subject, String victimStop, String culpritStop, boolean isApart, int number)
      throws IOException {
    this.subject = subject;
    this.isApart = isApart;
    victim = new Side("test", victimStop);
    culprit = new Side("worker", culpritStop);
    file = number < 0 ? null : new RandomAccessFile(Sharing.plan().get("turns"), "rw");
    turns = new Turns(Sharing.plan(), file, number);
    turns.passTo(isApart ? Turns.CULPRIT : Turns.VICTIM);
    Sharing.direct(this);
  }

  public void victimsClassBegins() {
    turns.join();
    if (victim.stopsAt(Side.CLASS)) {
      stop(victim);
    }
  }

  public void culpritsClassBegins() {
    turns.join();
    turns.await(Turns.CULPRIT);
  }

  /** Of one class, both make their instances unchecked, which must be over before either starts. */
  public void victimBegins(boolean areOfOneClass) {
    turns.join();
    if (isApart) {
      turns.passTo(Turns.VICTIM_AGAIN);
    } else if (areOfOneClass) {
      turns.await(Turns.CULPRIT, culprit);
    }
    victim.hasBegun = true;
    Access.hearAllAgain();
    if (!isApart && (victim.stopsAt(Side.CLASS) || victim.stopsAt(Side.START))) {
      stop(victim);
    }
  }

  public void culpritBegins() {
    culprit.hasBegun = true;
    culpritsClassBegins();
    culpritBegan = System.nanoTime();
    Access.hearAllAgain();
    if (culprit.stopsAt(Side.START)) {
      stop(culprit);
    }
  }

  public void victimEnds() {
    turns.passTo(Turns.BOTH);
  }

  /** With its tear-down still to come, it goes on, and the victim waits until all is quiet. */
  public void culpritEnds(boolean hasATearDownAhead) {
    culpritTook = System.nanoTime() - culpritBegan;
    if (hasATearDownAhead) {
      turns.leave();
    } else {
      stop(culprit);
    }
  }

  /** For the JVM of the victim alone, before it runs. */
  public void awaitOtherJvm() {
    if (isApart) {
      turns.await(Turns.VICTIM_AGAIN);
      culpritTook = System.nanoTime() - began;
    }
  }

  /** For a JVM with one of the two, once that has run. The next overlap begins with neither. */
  public void endWithOtherJvm(boolean hasTheVictim) {
    turns.passTo(hasTheVictim ? Turns.BOTH : Turns.VICTIM_AGAIN);
    turns.await(hasTheVictim ? Turns.OVER : Turns.BOTH);
    turns.passTo(Turns.OVER);
  }

  /** What the two did with the subject, as the messages of a timeline. */
  public synchronized List<String[]> messages() {
    List<String[]> messages = new ArrayList<>(events);
    String end = micros(System.nanoTime() - began);
    messages.add(new String[] {"timeline", end, end, "false"});
    return messages;
  }

  @Override
  public void close() throws IOException {
    Sharing.direct(null);
    if (file != null) {
      file.close();
    }
  }

  void use(boolean writes) {
    Side side = running();
    if (side != null) {
      if (side.stopsBeforeThisUse()) {
        stop(side);
      }
      note(side, writes ? Point.WRITE : Point.READ, System.nanoTime(), 0);
    }
  }

  void line() {
    Side side = running();
    if (side != null
        && side.isInAStep()
        && !Sharing.isInAnInitialiser()
        && side.stopsAtThisLine()) {
      stop(side);
    }
  }

  private Side running() {
    int turn = turns.now();
    return turn == Turns.CULPRIT ? culprit : turn <= Turns.VICTIM_AGAIN ? victim : null;
  }

  private void stop(Side side) {
    long at = System.nanoTime();
    int next = side == victim ? Turns.CULPRIT : Turns.VICTIM_AGAIN;
    if (isApart) {
      while (side == victim && victim.hasBegun && System.nanoTime() - at < culpritTook) {
        Party.spin();
      }
    } else if (turns.now() < next) {
      turns.passTo(next);
      turns.await(next + 1);
      note(side, Point.WAIT, at, System.nanoTime() - at);
    }
  }

  private synchronized void note(Side side, String action, long at, long length) {
    String frames = Point.ownFrames(new Throwable().getStackTrace());
    int own = 0;
    for (String[] event : events) {
      own += event[3].equals(side.role) ? 1 : 0;
    }
    if (!frames.isEmpty() && own < MOST_EVENTS / 2) {
      String thread = side == victim ? "0" : "1";
      events.add(
          new String[] {
            "event",
            thread,
            "",
            side.role,
            action,
            Point.innermost(frames),
            "1",
            subject,
            micros(at - began),
            micros(length),
            "0",
            Boolean.toString(!side.hasBegun),
            "false",
            frames
          });
    }
  }

  private static String micros(long nanos) {
    return Long.toString(NANOSECONDS.toMicros(nanos));
  }
}
