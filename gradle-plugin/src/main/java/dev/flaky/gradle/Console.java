package dev.flaky.gradle;

import dev.flaky.shim.Engine;
import dev.flaky.shim.GoalException;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.gradle.api.GradleException;
import org.gradle.api.logging.Logger;
import org.gradle.api.tasks.VerificationException;

/** Runs a request with Gradle's log as its console, and Gradle's exceptions as its failures. */
final class Console implements Engine.Listener {
  private final Logger logger;

  Console(Logger logger) {
    this.logger = logger;
  }

  void run(Map<String, Object> request) {
    Map<String, Object> complete = new HashMap<>(request);
    complete.put("host", Collections.singletonMap("environment", Environment.current()));
    try {
      Engine.run(complete, this);
    } catch (GoalException e) {
      // With the cause attached, Gradle would print the message twice.
      throw e.couldNotRun()
          ? new GradleException(e.getMessage())
          : new VerificationException(e.getMessage());
    }
  }

  @Override
  public void info(String text) {
    logger.lifecycle(text);
  }

  @Override
  public void warning(String text) {
    logger.warn("warning: {}", text);
  }
}
