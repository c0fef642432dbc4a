package dev.flaky.runner.junit;

import dev.flaky.runner.Node;
import dev.flaky.runner.Reflection;
import dev.flaky.runner.Setup;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.runner.Runner;
import org.junit.runners.ParentRunner;
import org.junit.runners.model.RunnerScheduler;

/** Runs classes and methods at the same time as Surefire does: through the runners' schedulers. */
final class Parallel implements AutoCloseable {
  private static final int THREADS = 4;

  private final boolean ofClasses;
  private final boolean ofMethods;
  private final ExecutorService forClasses = Executors.newFixedThreadPool(THREADS);
  private final ExecutorService forMethods = Executors.newFixedThreadPool(THREADS);

  /** A build that runs its tests in sequence is taken to want both. */
  Parallel(Setup setup) {
    List<String> given = setup.all("parallel");
    String mode = given.isEmpty() ? "all" : given.get(0).toLowerCase(Locale.ROOT);
    ofClasses = mode.matches(".*classes.*|both|all");
    ofMethods = mode.matches(".*methods|both|all");
  }

  static boolean isNotThreadSafe(String className) {
    Class<?> type = Reflection.find(className);
    return type != null
        && Reflection.annotated(type.getAnnotations(), "net.jcip.annotations.NotThreadSafe");
  }

  void addLocks(Node classNode, String owner) {
    for (Node unit : isNotThreadSafe(owner) ? new ArrayList<Node>() : classNode.units()) {
      unit.allowOverlaps();
      if (!ofClasses) {
        unit.lock("[classes]", true, owner);
      }
      if (!ofMethods) {
        unit.lock("[" + owner + "]", true, "");
      }
    }
  }

  /** Null if classes run one after the other. */
  RunnerScheduler classes() {
    return ofClasses ? new Scheduler(forClasses) : null;
  }

  void schedule(Runner runner) {
    if (!(runner instanceof ParentRunner) || !ofMethods) {
      return;
    }
    List<Object> children = Runners.children((ParentRunner<?>) runner);
    for (Object child : children) {
      if (child instanceof Runner) {
        schedule((Runner) child);
      } else {
        ((ParentRunner<?>) runner).setScheduler(new Scheduler(forMethods));
      }
    }
  }

  @Override
  public void close() {
    forClasses.shutdown();
    forMethods.shutdown();
  }

  private static final class Scheduler implements RunnerScheduler {
    private final ExecutorService threads;
    private final List<CompletableFuture<Void>> children = new ArrayList<>();

    Scheduler(ExecutorService threads) {
      this.threads = threads;
    }

    @Override
    public void schedule(Runnable child) {
      children.add(CompletableFuture.runAsync(child, threads));
    }

    @Override
    public void finished() {
      children.forEach(CompletableFuture::join);
    }
  }
}
