package dev.flaky.runner;

import dev.flaky.database.Databases;
import java.util.List;
import java.util.Map;

/** Listens to the engine while tests run, and ends the JVM when the engine is gone. */
final class EngineListener extends Thread {
  private static final long SHUTDOWN_HOOK_MILLIS = 30_000;
  private static final int FRAMES_PER_THREAD = 60;

  private final Channel channel;
  private final Thread main = Thread.currentThread();
  private volatile boolean exiting;

  EngineListener(Channel channel) {
    super("flaky-runner");
    this.channel = channel;
    setDaemon(true);
  }

  @Override
  public void run() {
    while (listen()) {
      dumpThreads();
    }
    if (exiting) {
      awaitShutdownHooks();
    }
    Exit.abruptly();
  }

  /** From now on a closed channel is the normal end. */
  void expectExit() {
    exiting = true;
  }

  /** The main thread comes first, as long dumps are cut. */
  void dumpThreads() {
    StringBuilder dump = new StringBuilder();
    try {
      append(dump, main, main.getStackTrace());
      for (Map.Entry<Thread, StackTraceElement[]> other : getAllStackTraces().entrySet()) {
        if (!other.getKey().equals(main) && !other.getKey().equals(this)) {
          append(dump, other.getKey(), other.getValue());
        }
      }
    } catch (SecurityException | OutOfMemoryError refused) {
      dump.append("The dump is incomplete: ").append(refused);
    }
    channel.send("dump", dump.toString());
  }

  /** Whether a dump was asked for; false once the channel is closed. */
  private boolean listen() {
    while (true) {
      try {
        List<String> message = channel.receive();
        if (message == null || message.get(0).equals("dump")) {
          return message != null;
        }
        if (message.get(0).equals("undo")) {
          Databases.end(true);
          channel.send("undone");
        }
      } catch (OutOfMemoryError whileATestFillsTheHeap) {
        pause(100);
      }
    }
  }

  private static void awaitShutdownHooks() {
    for (long waited = 0; waited < SHUTDOWN_HOOK_MILLIS; waited += 1000) {
      pause(1000);
    }
  }

  private static void pause(long millis) {
    try {
      sleep(millis);
    } catch (InterruptedException ignored) {
      // Some tests interrupt every thread that they find.
    }
  }

  private static void append(StringBuilder dump, Thread thread, StackTraceElement[] frames) {
    if (frames.length == 0) {
      return;
    }
    dump.append('"').append(thread.getName()).append("\" ").append(thread.getState()).append('\n');
    for (int i = 0; i < Math.min(frames.length, FRAMES_PER_THREAD); i++) {
      dump.append("\tat ").append(frames[i]).append('\n');
    }
    dump.append('\n');
  }
}
