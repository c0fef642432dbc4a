package dev.flaky.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/** Runs a finding's shortest failing order and shows the failure. Fails while it reproduces. */
@Mojo(name = "replay", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class ReplayMojo extends GoalMojo {
  @Override
  boolean writesReport() {
    return false;
  }
}
