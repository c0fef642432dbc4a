package dev.flaky.database;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * The files in which JVMs note what they change on one server. Two forks may be at work there, so
 * each has its own file, and only a JVM that is alone may undo anything.
 */
final class Journals {
  /** All their names begin like this one. */
  final File stem;

  final File own;

  private RandomAccessFile lockFile;
  private FileLock lock;

  Journals(File stem) {
    this.stem = stem;
    own = new File(stem + "-" + System.nanoTime());
  }

  /** Those of JVMs that were killed, or that ended before this one. */
  List<File> others() {
    File[] found =
        stem.getParentFile()
            .listFiles(it -> it.getName().startsWith(stem.getName() + "-") && !it.equals(own));
    return found == null ? Collections.emptyList() : Arrays.asList(found);
  }

  /** If so, no other JVM begins to work until {@link #share} or the end of this one. */
  boolean isAlone() {
    return tryLock(false);
  }

  /** Waits for any JVM that is undoing. */
  void share() {
    while (!tryLock(true)) {
      LockSupport.parkNanos(MILLISECONDS.toNanos(5));
    }
  }

  /** To wait inside the channel would close it at an interrupt that a test left behind. */
  private boolean tryLock(boolean isShared) {
    try {
      lockFile = lockFile == null ? new RandomAccessFile(stem + ".lock", "rw") : lockFile;
      if (lock != null) {
        lock.release();
      }
      lock = lockFile.getChannel().tryLock(0, Long.MAX_VALUE, isShared);
      return lock != null;
    } catch (IOException noLocks) {
      // Rows that stayed for want of a lock would mislead every later run.
      return true;
    }
  }
}
