package dev.flaky.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/** Starts from a failed build's reports and log, and says why its tests failed. */
@Mojo(name = "explain", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class ExplainMojo extends GoalMojo {}
