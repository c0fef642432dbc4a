package dev.flaky.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/** Makes a test fail here and says why, from its name, a stack trace or a build's reports. */
@Mojo(name = "explain", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class ExplainMojo extends GoalMojo {}
