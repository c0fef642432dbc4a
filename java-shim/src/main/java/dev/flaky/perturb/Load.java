package dev.flaky.perturb;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A few threads that compete for the processors, in short bursts. */
final class Load implements Runnable {
  private static final int MAX_THREADS = 4;

  private final long burstNanos;
  private final List<Thread> threads = new ArrayList<>();
  private volatile long until = System.nanoTime();

  /** The threads start now and outside the tests' group, so that no test sees them as a leak. */
  Load(long burstMillis) {
    burstNanos = MILLISECONDS.toNanos(burstMillis);
    ThreadGroup group = Thread.currentThread().getThreadGroup().getParent();
    int count = Math.min(Runtime.getRuntime().availableProcessors(), MAX_THREADS);
    while (burstMillis > 0 && threads.size() < count) {
      Thread thread = new Thread(group, this, "flaky-load");
      thread.setDaemon(true);
      thread.start();
      threads.add(thread);
    }
  }

  void start() {
    until = System.nanoTime() + burstNanos;
    for (Thread thread : threads) {
      LockSupport.unpark(thread);
    }
  }

  @Override
  public void run() {
    while (!Thread.currentThread().isInterrupted()) {
      if (System.nanoTime() - until > 0) {
        LockSupport.park();
      }
    }
  }
}
