package dev.flaky.runner;

/** Reports on tests that the framework runs side by side as it pleases. */
final class AllAtOnce implements Company {
  private final Reporter reporter;

  AllAtOnce(Reporter reporter) {
    this.reporter = reporter;
  }

  @Override
  public void ends(Unit unit, boolean wasSkipped, Throwable failure, boolean hasATearDownAhead) {
    if (failure != null) {
      reporter.failed(unit, "", failure);
    } else if (wasSkipped) {
      reporter.skipped(unit, "");
    } else {
      reporter.passed(unit, "");
    }
  }

  @Override
  public void classFails(Unit unit, Throwable failure) {
    reporter.failed(unit, "", failure);
  }
}
