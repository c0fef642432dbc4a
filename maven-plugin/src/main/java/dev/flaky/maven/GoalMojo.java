package dev.flaky.maven;

import static java.util.stream.Collectors.toList;

import dev.flaky.maven.reactor.ClosingSummary;
import dev.flaky.maven.reactor.Commands;
import dev.flaky.maven.reactor.Lifecycle;
import dev.flaky.maven.settings.Dependencies;
import dev.flaky.maven.settings.Jdks;
import dev.flaky.maven.settings.ModuleTests;
import dev.flaky.shim.Engine;
import dev.flaky.shim.GoalException;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.inject.Inject;
import org.apache.maven.lifecycle.LifecycleExecutor;
import org.apache.maven.plugin.BuildPluginManager;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.apache.maven.toolchain.ToolchainManager;
import org.eclipse.aether.RepositorySystem;

/**
 * What every goal does: compile the module, describe it in one request, and hand that to the
 * engine.
 */
abstract class GoalMojo extends OptionsMojo {
  @Parameter(defaultValue = "${mojoExecution}", readonly = true, required = true)
  private MojoExecution mojoExecution;

  @Inject private LifecycleExecutor lifecycleExecutor;
  @Inject private BuildPluginManager pluginManager;
  @Inject private ProjectDependenciesResolver projectResolver;
  @Inject private RepositorySystem repositorySystem;
  @Inject private ToolchainManager toolchainManager;

  boolean runsTests() {
    return true;
  }

  boolean writesReport() {
    return true;
  }

  boolean changesSources() {
    return false;
  }

  @Override
  public final void execute() throws MojoExecutionException, MojoFailureException {
    boolean integrationTests = isOn("failsafe") || (!runsTests() && hasFailsafeReports());
    Lifecycle lifecycle =
        new Lifecycle(session, mojoExecution, lifecycleExecutor, pluginManager, integrationTests);
    if (isOn("skip")) {
      // A module that opts out may still be needed by one that does not.
      if (runsTests() && !onCommandLine().containsKey("skip") && lifecycle.hasDependents()) {
        lifecycle.compile();
      }
      getLog().info("Skipped, as flaky.skip is set.");
      return;
    }
    MavenProject built = runsTests() ? lifecycle.compile() : project;
    lifecycle.withTestServices(
        built, runsTests(), plan -> runOn(new ModuleTests(session, built, plan)));
    if (changesSources()) {
      lifecycle.forgetCompilation();
    }
  }

  private boolean hasFailsafeReports() {
    return new File(project.getBuild().getDirectory(), "failsafe-reports").isDirectory();
  }

  private void runOn(ModuleTests tests) throws MojoExecutionException, MojoFailureException {
    Map<String, Object> request = request(mojoExecution.getGoal());
    if (runsTests()) {
      Dependencies dependencies = new Dependencies(session, projectResolver, repositorySystem);
      request.putAll(tests.toRun(dependencies, new Jdks(session, toolchainManager)));
    } else {
      request.putAll(tests.toReadAbout());
    }
    boolean alone = session.getProjects().size() == 1;
    if (((List<?>) request.get("executions")).isEmpty() && (runsTests() || !alone)) {
      tests.warnings().forEach(getLog()::warn);
      getLog().info(tests.whyNone());
      return;
    }
    request.put("warnings", tests.warnings());
    request.put("narrowed_by", narrowedBy());
    if (!alone) {
      request.put("modules", session.getProjects().stream().map(this::module).collect(toList()));
    }
    try {
      // Under -T, a search takes every core, and accuses a test only with no other beside it.
      synchronized (session.getRequest()) {
        Engine.run(request, console());
      }
      noteForSummary();
    } catch (GoalException e) {
      // Maven would print a cause's message a second time.
      if (e.couldNotRun()) {
        throw new MojoExecutionException(e.getMessage());
      }
      noteForSummary();
      throw new MojoFailureException(e.getMessage());
    }
  }

  private Map<String, String> narrowedBy() {
    Map<String, String> given = new LinkedHashMap<>();
    for (String name : new String[] {"test", "it.test", "groups", "excludedGroups"}) {
      String value = session.getUserProperties().getProperty(name, "");
      if (!value.isEmpty()) {
        given.put("-D" + name, value);
      }
    }
    return given;
  }

  private void noteForSummary() {
    if (writesReport()) {
      ClosingSummary.add(session, module(project), this::summarise);
    }
  }

  private void summarise(List<Object> modules) {
    Map<String, Object> request = request("summary");
    request.put("module", module(session.getTopLevelProject()));
    request.put("modules", modules);
    request.put("commands", new Commands(session, mojoExecution).forBuild());
    try {
      getLog().info("");
      Engine.run(request, console());
      getLog().info("");
    } catch (GoalException e) {
      session.getResult().addException(new MojoExecutionException(e.getMessage()));
    }
  }

  private Map<String, Object> request(String goal) {
    Map<String, Object> request = new LinkedHashMap<>();
    request.put("goal", goal);
    request.put("options", options());
    request.put("commands", new Commands(session, mojoExecution).forModule(project));
    request.put("module", module(project));
    request.put("host", Collections.singletonMap("environment", System.getenv()));
    return request;
  }

  private Map<String, Object> module(MavenProject project) {
    List<File> poms = new ArrayList<>();
    for (MavenProject p = project; p != null && p.getFile() != null; p = p.getParent()) {
      // Plugins may swap the project's file for a generated one, but not the model's.
      poms.add(p.getModel().getPomFile() == null ? p.getFile() : p.getModel().getPomFile());
    }
    Map<String, Object> module = new LinkedHashMap<>();
    module.put("name", project.getArtifactId());
    module.put("base_dir", project.getBasedir());
    module.put(
        "root_dir",
        new File(session.getExecutionRootDirectory()).toPath().toAbsolutePath().normalize());
    module.put("build_dir", project.getBuild().getDirectory());
    module.put("build_files", poms);
    return module;
  }

  private Engine.Listener console() {
    return new Engine.Listener() {
      @Override
      public void info(String text) {
        getLog().info(text);
      }

      @Override
      public void warning(String text) {
        getLog().warn(text);
      }
    };
  }
}
