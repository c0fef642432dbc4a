package dev.flaky.runner;

import dev.flaky.perturb.Overlap;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/** Runs a victim beside a culprit as the engine has laid down, and reports on the victim alone. */
final class Pair implements Company {
  private final Unit reported;
  private final Unit victim;
  private final Unit culprit;
  private final List<String> fields;
  private final boolean isApart;
  private final boolean isInTwoJvms;
  private Overlap overlap;
  private Thread ofTheVictim;
  private Thread ofTheCulprit;
  private boolean hasEnded;
  private boolean wasSkipped;
  private Throwable failure;

  /** The fields are those of the message {@code overlap}. */
  Pair(Unit unit, List<String> fields) {
    this.fields = fields;
    reported = unit;
    isApart = Boolean.parseBoolean(fields.get(3));
    isInTwoJvms = !fields.get(4).isEmpty();
    boolean isItself = unit.locator.equals(fields.get(7));
    victim = new Unit(unit.position, unit.locator, invocations(6, isItself ? 8 : 6));
    culprit = isItself ? victim : new Unit(unit.position, fields.get(7), invocations(8, 8));
  }

  void run(Frameworks frameworks, Reporter reporter) throws Exception {
    int number = isInTwoJvms ? Integer.parseInt(fields.get(4)) : -1;
    boolean hasTheVictim = !fields.get(5).equals("culprit");
    reporter.start(reported, "");
    try (Overlap opened =
        new Overlap(fields.get(0), fields.get(1), fields.get(2), isApart, number)) {
      overlap = opened;
      if (isInTwoJvms && hasTheVictim) {
        overlap.awaitOtherJvm();
      }
      List<Unit> units =
          isInTwoJvms || victim == culprit
              ? Collections.singletonList(hasTheVictim ? victim : culprit)
              : Arrays.asList(culprit, victim);
      frameworks.get(units.get(0).address.framework).runInCompany(units, this);
      if (isInTwoJvms) {
        overlap.endWithOtherJvm(hasTheVictim);
      }
      reporter.send(overlap.messages());
    }
    new AllAtOnce(reporter).ends(reported, wasSkipped || !hasEnded, failure, false);
  }

  @Override
  public boolean isInSequence() {
    return isApart || isInTwoJvms;
  }

  @Override
  public boolean needsThreads() {
    return true;
  }

  @Override
  public void classBegins(Unit unit) {
    if (victim.address.owner.equals(culprit.address.owner)) {
      return;
    }
    if (unit == victim) {
      overlap.victimsClassBegins();
    } else {
      overlap.culpritsClassBegins();
    }
  }

  @Override
  public void begins(Unit unit) {
    begins(unit, suffix -> false);
  }

  @Override
  public void begins(Unit unit, Predicate<String> isInvocation) {
    // Two invocations that cannot be told apart take their parts as they come.
    boolean isKnownAsTheCulprit =
        victim == culprit && !fields.get(8).isEmpty() && isInvocation.test(fields.get(8));
    boolean isTheVictim;
    boolean isTheCulprit;
    synchronized (this) {
      boolean isTheCulpritsTurn =
          unit == culprit && (isApart || isKnownAsTheCulprit) && ofTheCulprit == null;
      isTheVictim = unit == victim && ofTheVictim == null && !isTheCulpritsTurn;
      isTheCulprit = unit == culprit && ofTheCulprit == null && !isTheVictim;
      ofTheVictim = isTheVictim ? Thread.currentThread() : ofTheVictim;
      ofTheCulprit = isTheCulprit ? Thread.currentThread() : ofTheCulprit;
    }
    if (isTheVictim) {
      overlap.victimBegins(victim.address.owner.equals(culprit.address.owner));
    } else if (isTheCulprit) {
      overlap.culpritBegins();
    }
  }

  @Override
  public void ends(Unit unit, boolean skipped, Throwable thrown, boolean hasATearDownAhead) {
    boolean isTheVictim;
    synchronized (this) {
      boolean isEither = victim == culprit;
      isTheVictim = unit == victim && (!isEither || ofTheVictim == Thread.currentThread());
      if (isTheVictim || (isEither && isApart)) {
        hasEnded = true;
        wasSkipped |= skipped;
        failure = failure == null ? thrown : failure;
      }
    }
    if (isTheVictim) {
      overlap.victimEnds();
    } else {
      overlap.culpritEnds(hasATearDownAhead && !isInTwoJvms);
    }
  }

  @Override
  public void classFails(Unit unit, Throwable thrown) {
    // What a tear-down throws comes after the overlap, when both run unchecked.
    if (unit == victim && !hasEnded) {
      ofTheVictim = Thread.currentThread();
      ends(victim, false, thrown, false);
    }
  }

  private List<String> invocations(int first, int second) {
    String one = fields.get(first);
    if (one.isEmpty()) {
      return Collections.emptyList();
    }
    return first == second ? Arrays.asList(one) : Arrays.asList(one, fields.get(second));
  }
}
