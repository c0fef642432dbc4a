package dev.flaky.maven.reactor;

import dev.flaky.maven.settings.ModuleTests;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.lifecycle.LifecycleExecutionException;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugin.descriptor.MojoDescriptor;
import org.apache.maven.project.MavenProject;

/**
 * Runs the steps that the build runs around its tests.
 *
 * <p>{@code @Execute} would fork the lifecycle again for each goal, even when skipped, and always
 * to the same phase. Forking from inside the goal, as the site plugin does, runs only what this
 * build has not yet run.
 */
public final class Lifecycle {
  private static final String BUILT = "dev.flaky.built";
  private static final String STALE = "dev.flaky.stale";
  private static final String UNCOMPILABLE = "does not compile";
  private static final String START_SERVICES = "pre-integration-test";
  private static final String STOP_SERVICES = "post-integration-test";

  private final MavenSession session;
  private final MavenProject project;
  private final MojoExecution goal;
  private final LifecycleExecutor executor;
  private final BuildPluginManager pluginManager;
  private final boolean failsafe;

  /** Work that needs the configured steps of the build, up to and including its tests. */
  public interface Work {
    /** Does the work. */
    void run(List<MojoExecution> plan) throws MojoExecutionException, MojoFailureException;
  }

  /** Takes the session's current project, and its integration tests too if {@code failsafe}. */
  public Lifecycle(
      MavenSession session,
      MojoExecution goal,
      LifecycleExecutor executor,
      BuildPluginManager pluginManager,
      boolean failsafe) {
    this.session = session;
    this.project = session.getCurrentProject();
    this.goal = goal;
    this.executor = executor;
    this.pluginManager = pluginManager;
    this.failsafe = failsafe;
  }

  /** Returns whether a later module of this build depends on this one. */
  public boolean hasDependents() {
    return !session.getProjectDependencyGraph().getDownstreamProjects(project, false).isEmpty();
  }

  /**
   * Returns the project as its tests would see it, with the properties and source roots that
   * plugins added.
   */
  public MavenProject compile() throws MojoExecutionException {
    MavenProject built = (MavenProject) project.getContextValue(BUILT);
    if (built == null) {
      built = fork(failsafe ? "package" : "process-test-classes");
      project.setContextValue(BUILT, built);
    }
    return built;
  }

  /** Makes the next goal compile again. */
  public void forgetCompilation() {
    project.setContextValue(BUILT, null);
    project.setContextValue(STALE, true);
  }

  /**
   * Does the work with {@code built} as the current project, inside the set-up of any integration
   * tests.
   */
  public void withTestServices(MavenProject built, boolean runsTests, Work work)
      throws MojoExecutionException, MojoFailureException {
    List<MojoExecution> plan = plan(failsafe ? "verify" : "test");
    boolean ours = runsTests && failsafe && (!hasRun(START_SERVICES) || hasRun(STOP_SERVICES));
    session.setCurrentProject(built);
    try {
      if (ours) {
        runPhase(START_SERVICES, plan, built);
      }
      work.run(plan);
    } finally {
      try {
        if (ours) {
          runPhase(STOP_SERVICES, plan, built);
        }
      } finally {
        session.setCurrentProject(project);
      }
    }
  }

  /** Maven 4 says {@code before:} and {@code after:}. */
  private static List<String> namesOf(String phase) {
    return Arrays.asList(phase, phase.replace("pre-", "before:").replace("post-", "after:"));
  }

  private boolean hasRun(String phase) {
    return namesOf(phase).stream().anyMatch(project::hasLifecyclePhase);
  }

  private List<MojoExecution> plan(String phase) throws MojoExecutionException {
    try {
      return executor.calculateExecutionPlan(session, phase).getMojoExecutions();
    } catch (Exception e) {
      throw broken("cannot be planned", phase, e);
    }
  }

  private MavenProject fork(String phase) throws MojoExecutionException {
    MojoDescriptor forking = goal.getMojoDescriptor().clone();
    forking.setExecutePhase(phase);
    MojoExecution fork = new MojoExecution(forking, goal.getExecutionId(), goal.getSource());
    try {
      executor.calculateForkedExecutions(fork, session);
    } catch (Exception e) {
      throw broken("cannot be planned", phase, e);
    }
    boolean anything = false;
    for (Map.Entry<String, List<MojoExecution>> steps : fork.getForkedExecutions().entrySet()) {
      steps.setValue(stillToRun(steps.getValue()));
      anything |= !steps.getValue().isEmpty();
    }
    if (!anything) {
      return project;
    }
    try {
      executor.executeForkedExecutions(fork, session);
    } catch (LifecycleExecutionException e) {
      boolean compiling = e.getMessage().contains("Compilation failure");
      throw compiling
          ? broken(UNCOMPILABLE, "test-compile", e)
          : broken("does not build", phase, e);
    }
    MavenProject built = project.getExecutionProject();
    if (failsafe) {
      publishPackages(built);
    }
    return built;
  }

  private List<MojoExecution> stillToRun(List<MojoExecution> steps) {
    boolean stale = project.getContextValue(STALE) != null;
    List<MojoExecution> wanted = new ArrayList<>();
    for (MojoExecution step : steps) {
      boolean done = !stale && project.hasLifecyclePhase(step.getLifecyclePhase());
      if (done
          || ModuleTests.runsTests(step)
          || step.getPlugin().getKey().equals(goal.getPlugin().getKey())) {
        continue;
      }
      if (session.isParallel() && step.getMojoDescriptor().isAggregator()) {
        // Under -T an aggregator waits for every running goal, and so would wait for us for ever.
        step.setMojoDescriptor(step.getMojoDescriptor().clone());
        step.getMojoDescriptor().setAggregator(false);
      }
      wanted.add(step);
    }
    return wanted;
  }

  /**
   * Once a module is packaged, its dependents look for the files on the project and not on its
   * fork.
   */
  private void publishPackages(MavenProject built) {
    project.getArtifact().setFile(built.getArtifact().getFile());
    for (Artifact attached : new ArrayList<>(built.getAttachedArtifacts())) {
      if (!project.getAttachedArtifacts().contains(attached)) {
        project.addAttachedArtifact(attached);
      }
    }
  }

  private void runPhase(String phase, List<MojoExecution> plan, MavenProject built)
      throws MojoExecutionException {
    built.setArtifactFilter(artifact -> true);
    for (MojoExecution step : plan) {
      try {
        if (step.getLifecyclePhase() != null && namesOf(phase).contains(step.getLifecyclePhase())) {
          pluginManager.executeMojo(session, step);
        }
      } catch (Exception e) {
        throw broken("fails in " + step.getArtifactId() + ":" + step.getGoal(), STOP_SERVICES, e);
      }
    }
  }

  private static MojoExecutionException broken(String how, String phase, Exception cause) {
    // Maven would append the message of a cause, and the compiler has printed its errors already.
    String detail = how.equals(UNCOMPILABLE) ? "" : System.lineSeparator() + cause.getMessage();
    MojoExecutionException error =
        new MojoExecutionException(
            "The module " + how + ". Make `mvn " + phase + "` pass, then try again." + detail);
    error.addSuppressed(cause);
    return error;
  }
}
