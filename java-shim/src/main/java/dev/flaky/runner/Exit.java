package dev.flaky.runner;

import dev.flaky.database.Databases;
import java.io.File;
import java.io.IOException;
import java.util.stream.Stream;

/** The ways in which the runner ends its JVM. */
final class Exit {
  private Exit() {}

  /** Runs the shutdown hooks, and does not wait for threads that tests left behind. */
  static void normally(int status) {
    removeSecurityManager();
    System.exit(status);
  }

  /** For when the JVM is stuck. The engine clears up after it. */
  static void atOnce() {
    removeSecurityManager();
    Databases.end(true);
    Runtime.getRuntime().halt(1);
  }

  /** For when the engine is gone, and nobody else will end the processes that tests started. */
  static void abruptly() {
    try {
      removeSecurityManager();
      killDescendants();
      putFilesBack();
      Databases.end(true);
      killProcessGroup();
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static void removeSecurityManager() {
    try {
      if (System.getSecurityManager() != null) {
        System.setSecurityManager(null);
      }
    } catch (SecurityException ignored) {
      // It may still permit the exit.
    }
  }

  private static void killDescendants() {
    try {
      Class<?> handle = Class.forName("java.lang.ProcessHandle");
      Object self = handle.getMethod("current").invoke(null);
      for (Object process : ((Stream<?>) handle.getMethod("descendants").invoke(self)).toArray()) {
        handle.getMethod("destroyForcibly").invoke(process);
      }
    } catch (ReflectiveOperationException ignored) {
      // Java 8 relies on the process group, or on Windows on the engine's job object.
    }
  }

  private static void putFilesBack() {
    try {
      Probe.putBack();
    } catch (UnsatisfiedLinkError ignored) {
      // Without the agent, this JVM has kept no copies.
    }
  }

  /** Names the group by this JVM's id, so it does nothing unless this JVM leads one. */
  private static void killProcessGroup() {
    if (File.separatorChar != '/') {
      return;
    }
    try {
      Thread.interrupted();
      new ProcessBuilder("/bin/sh", "-c", "kill -s KILL -- -$PPID").start().waitFor();
    } catch (IOException | InterruptedException ignored) {
      // Halting is all that is left to do.
    }
  }
}
