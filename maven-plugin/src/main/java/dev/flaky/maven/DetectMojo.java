package dev.flaky.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;

/**
 * Finds flaky tests, classifies them, and names the tests to blame and the state they leave behind.
 */
@Mojo(name = "detect", defaultPhase = LifecyclePhase.VERIFY, threadSafe = true)
public final class DetectMojo extends GoalMojo {}
