package dev.flaky.shim;

/** A goal that must fail the build. Its message is written for the user. */
public final class GoalException extends Exception {
  private static final long serialVersionUID = 1L;

  private final boolean couldNotRun;

  private GoalException(String message, boolean couldNotRun) {
    super(message);
    this.couldNotRun = couldNotRun;
  }

  /** The goal could not do its job. The message gives the cause and the next step. */
  static GoalException error(String message) {
    return new GoalException(message, true);
  }

  /** The goal did its job and the answer is no, as when a replay reproduces. */
  static GoalException failed(String message) {
    return new GoalException(message, false);
  }

  /** Returns true if the goal could not do its job, and false if its answer is no. */
  public boolean couldNotRun() {
    return couldNotRun;
  }
}
