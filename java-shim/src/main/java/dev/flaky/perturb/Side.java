package dev.flaky.perturb;

/** How far one of two tests has got, and where it is to stop for the other. */
final class Side {
  static final String CLASS = "class";
  static final String START = "start";

  final String role;
  volatile boolean hasBegun;
  private String stop;
  private int steps;
  private int uses;
  private boolean isInAStep;

  /** The stop is one of the words above, {@code end}, {@code after-2} or {@code within-2-1}. */
  Side(String role, String stop) {
    this.role = role;
    this.stop = stop;
  }

  /** True at most once. */
  synchronized boolean stopsAt(String place) {
    boolean stops = stop.equals(place);
    stop = stops ? "" : stop;
    return stops;
  }

  synchronized boolean stopsBeforeThisUse() {
    if (!hasBegun) {
      return false;
    }
    if (!isInAStep) {
      isInAStep = true;
      steps++;
      uses = 0;
    }
    return stopsAt("within-" + steps + '-' + uses++);
  }

  synchronized boolean isInAStep() {
    return isInAStep;
  }

  /** It ends the step. */
  synchronized boolean stopsAtThisLine() {
    isInAStep = false;
    return stopsAt("after-" + steps);
  }
}
