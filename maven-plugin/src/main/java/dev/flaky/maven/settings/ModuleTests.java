package dev.flaky.maven.settings;

import java.io.File;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.project.MavenProject;

/** The parts of a request that say how one module compiles and runs its tests. */
public final class ModuleTests {
  private static final String FAILSAFE = "maven-failsafe-plugin:integration-test";
  private static final List<String> TEST_GOALS =
      Arrays.asList("maven-surefire-plugin:test", FAILSAFE);
  private static final List<String> SKIPS =
      Arrays.asList("skip", "skipTests", "skipExec", "skipITs");

  private final MavenSession session;
  private final MavenProject project;
  private final List<MojoExecution> plan;
  private final Set<String> warnings = new LinkedHashSet<>();
  private String whyNone = "No tests to run.";

  /**
   * Takes the project as built, which must be the session's current one, and the steps of its
   * build.
   */
  public ModuleTests(MavenSession session, MavenProject project, List<MojoExecution> plan) {
    this.session = session;
    this.project = project;
    this.plan = plan;
  }

  /** Returns whether the step is an execution of Surefire or Failsafe. */
  public static boolean runsTests(MojoExecution step) {
    return TEST_GOALS.contains(name(step));
  }

  /** Returns {@code executions} and {@code compiler}, complete. */
  public Map<String, Object> toRun(Dependencies dependencies, Jdks jdks)
      throws MojoExecutionException {
    List<Object> executions = new ArrayList<>();
    Map<String, Object> parts = new LinkedHashMap<>();
    parts.put("executions", executions);
    try {
      for (MojoExecution step : plan) {
        Settings settings = Settings.of(session, step);
        if (runsTests(step) && !isSkipped(settings) && mayHaveTests(settings)) {
          Map<String, Object> execution = outline(step, settings);
          complete(execution, step, settings, dependencies, jdks);
          executions.add(execution);
        }
      }
      if (!executions.isEmpty()) {
        Map<String, Object> compiler =
            new Javac(project, compilerSettings(), warnings).describe(dependencies, jdks);
        addKotlin(compiler, dependencies);
        parts.put("compiler", compiler);
      }
    } catch (BadSetting e) {
      throw new MojoExecutionException(e.getMessage(), e.getCause());
    }
    return parts;
  }

  /**
   * Returns what is known without compiling or resolving anything: enough to find the build's
   * reports.
   */
  public Map<String, Object> toReadAbout() {
    List<Object> executions = new ArrayList<>();
    for (MojoExecution step : plan) {
      if (runsTests(step) && hasTestSourcesOrReports(Settings.of(session, step))) {
        executions.add(outline(step, Settings.of(session, step)));
      }
    }
    Map<String, Object> parts = new LinkedHashMap<>();
    parts.put("executions", executions);
    parts.put("compiler", Javac.sourceRoots(project));
    return parts;
  }

  /** Returns a sentence for each setting that could not be honoured. */
  public Set<String> warnings() {
    return warnings;
  }

  /** Returns what to tell the user if there were no executions. */
  public String whyNone() {
    return whyNone;
  }

  private Map<String, Object> outline(MojoExecution step, Settings settings) {
    Map<String, Object> execution = new LinkedHashMap<>();
    execution.put("id", (name(step).equals(FAILSAFE) ? "failsafe-" : "") + step.getExecutionId());
    execution.put("reports_dir", settings.file("reportsDirectory"));
    File testClasses = settings.file("testClassesDirectory");
    execution.put("test_classes", Arrays.asList(testClasses));
    execution.put("classpath", Arrays.asList(testClasses, project.getBuild().getOutputDirectory()));
    return execution;
  }

  private void complete(
      Map<String, Object> execution,
      MojoExecution step,
      Settings settings,
      Dependencies dependencies,
      Jdks jdks) {
    List<Artifact> artifacts = dependencies.ofTests(project);
    Frameworks frameworks =
        new Frameworks(settings, artifacts, step.getPlugin().getDependencies(), warnings);
    TestClasspath classpath = new TestClasspath(project, settings, artifacts);
    List<File> entries = classpath.entries(dependencies, frameworks.missingArtifacts());
    execution.put("classpath", entries);
    execution.put("test_classes", classpath.scanned());
    execution.put(
        "use_module_path",
        settings.isTrue("useModulePath")
            || (settings.since("2.21.0") && !settings.since("3.0.0-M2")));
    execution.put("frameworks", frameworks.names());
    execution.put(
        "framework_settings",
        new FrameworkSettings(settings, frameworks.names(), warnings).translate());
    execution.putAll(Parallelism.translate(settings, frameworks.names()));
    execution.putAll(new Selection(settings, name(step).equals(FAILSAFE), warnings).translate());
    execution.putAll(new ForkedJvm(settings, warnings).translate(session, project, jdks, entries));
    Unsupported.warnAbout(settings, warnings);
  }

  private boolean isSkipped(Settings settings) {
    for (String skip : SKIPS) {
      if (settings.isTrue(skip)) {
        whyNone =
            "No tests to run: the build skips them ("
                + (skip.equals("skip") ? "skip or maven.test.skip" : skip)
                + ").";
        return true;
      }
    }
    return false;
  }

  private static boolean mayHaveTests(Settings settings) {
    return holdsClasses(settings.file("testClassesDirectory"))
        || !settings.list("dependenciesToScan").isEmpty()
        || !settings.list("suiteXmlFiles").isEmpty();
  }

  private static boolean holdsClasses(File file) {
    File[] children = file.listFiles();
    return children == null
        ? file.getName().endsWith(".class")
        : Arrays.stream(children).anyMatch(ModuleTests::holdsClasses);
  }

  private boolean hasTestSourcesOrReports(Settings settings) {
    // The parent folder also covers tests in other languages, whose roots are added during the
    // build.
    return new File(project.getBuild().getTestSourceDirectory()).getParentFile().isDirectory()
        || settings.file("reportsDirectory").isDirectory();
  }

  private void addKotlin(Map<String, Object> compiler, Dependencies dependencies) {
    for (MojoExecution step : plan) {
      boolean isOfTests = name(step).equals("kotlin-maven-plugin:test-compile");
      if (isOfTests || name(step).equals("kotlin-maven-plugin:compile")) {
        Settings settings = Settings.of(session, step);
        String key = isOfTests ? "test_source_roots" : "main_source_roots";
        Set<Object> roots = new LinkedHashSet<>((List<?>) compiler.get(key));
        roots.addAll(Kotlinc.sourceRoots(settings));
        compiler.put(key, new ArrayList<>(roots));
        if (isOfTests) {
          compiler.put(
              "kotlin", Kotlinc.describe(project, step.getPlugin(), settings, dependencies));
        }
      }
    }
  }

  /** Returns null if the tests are compiled by another plugin. */
  private Settings compilerSettings() {
    for (MojoExecution step : plan) {
      if (name(step).equals("maven-compiler-plugin:testCompile")
          && !Settings.of(session, step).isTrue("skip")) {
        return Settings.of(session, step);
      }
    }
    return null;
  }

  private static String name(MojoExecution step) {
    return step.getArtifactId() + ":" + step.getGoal();
  }
}
