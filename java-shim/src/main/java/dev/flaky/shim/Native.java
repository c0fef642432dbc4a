package dev.flaky.shim;

/** The JNI surface, which {@code native/src/lib.rs} implements. */
final class Native {
  private Native() {}

  /** Starts a job on a thread of its own, and returns its handle. */
  static native long start(String requestJson);

  /** Returns the next event as {@code type:text}, or null if none came in time. */
  static native String next(long job, int waitMillis);

  /** Asks the job to write what it has learnt, and to end. */
  static native void cancel(long job);

  /** Cancels the job if it is still running, waits for it, and frees it. */
  static native void close(long job);
}
