package dev.flaky.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/**
 * Writes one verified patch for each cause of flakiness. Detects first if there is no current
 * report.
 */
@Mojo(name = "repair", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class RepairMojo extends GoalMojo {
  @Override
  boolean changesSources() {
    return isOn("apply");
  }
}
