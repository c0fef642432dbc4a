package dev.flaky.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/** Joins the reports of shards into one. */
@Mojo(name = "merge", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class MergeMojo extends GoalMojo {
  @Override
  boolean runsTests() {
    return false;
  }
}
