package dev.flaky.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/** Records the build's test reports, and ranks tests by how they have flaked. */
@Mojo(name = "history", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class HistoryMojo extends GoalMojo {
  @Override
  boolean runsTests() {
    return false;
  }

  @Override
  boolean writesReport() {
    return false;
  }
}
