package dev.flaky.shim;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** One running request. An interrupt, or the JVM's shutdown, cancels it and waits for its end. */
final class Job implements AutoCloseable {
  private static final int POLL_MILLIS = 100;
  private static final int SHUTDOWN_GRACE_SECONDS = 10;

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread shutdownHook = new Thread(this::cancelAndWait, "flaky-shutdown");
  private final Library library;
  private final long handle;
  private volatile boolean cancelled;

  /** Deletes the library's copy when it ends, since nothing runs once a shutdown is let through. */
  Job(Library library, String requestJson) {
    this.library = library;
    // This throws during a shutdown, so that no job starts which nothing would cancel.
    Runtime.getRuntime().addShutdownHook(shutdownHook);
    try {
      handle = Native.start(requestJson);
    } catch (RuntimeException | UnsatisfiedLinkError e) {
      release();
      throw e;
    }
  }

  /** Relays events until the last one. */
  void follow(Engine.Listener listener) throws GoalException {
    boolean interrupted = false;
    try {
      String event;
      do {
        interrupted |= Thread.interrupted();
        if (interrupted || cancelled) {
          cancelled = true;
          Native.cancel(handle);
        }
        event = Native.next(handle, POLL_MILLIS);
      } while (event == null || relay(event, listener));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
    if (cancelled) {
      throw GoalException.error("Interrupted. Run the goal again to finish it.");
    }
  }

  /** Returns whether more events follow. */
  private static boolean relay(String event, Engine.Listener listener) throws GoalException {
    String[] typeAndText = event.split(":", 2);
    String text = typeAndText[1];
    switch (typeAndText[0]) {
      case "succeeded":
        return false;
      case "failed":
        throw GoalException.failed(text);
      case "error":
        throw GoalException.error(text);
      case "warning":
        listener.warning(text);
        return true;
      default:
        listener.info(text);
        return true;
    }
  }

  private void cancelAndWait() {
    cancelled = true;
    try {
      closed.await(SHUTDOWN_GRACE_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    try {
      Native.close(handle);
    } finally {
      release();
    }
  }

  /** A hook left in a daemon would pin the plugin's class loader. */
  private void release() {
    library.close();
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException shuttingDown) {
      closed.countDown();
    }
  }
}
