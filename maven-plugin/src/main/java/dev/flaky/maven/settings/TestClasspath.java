package dev.flaky.maven.settings;

import java.io.File;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.artifact.resolver.filter.ScopeArtifactFilter;
import org.apache.maven.model.Dependency;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.SelectorUtils;

/** An execution's classpath, in Surefire's order, and the part of it that is scanned for tests. */
final class TestClasspath {
  private final MavenProject project;
  private final Settings settings;
  private final List<Artifact> artifacts;

  TestClasspath(MavenProject project, Settings settings, List<Artifact> artifacts) {
    this.project = project;
    this.settings = settings;
    this.artifacts = artifacts;
  }

  /** Ends with what the frameworks need and the project does not bring. */
  List<File> entries(Dependencies dependencies, List<Dependency> forFrameworks) {
    Set<File> entries = new LinkedHashSet<>();
    entries.add(settings.file("testClassesDirectory"));
    entries.add(mainClasses());
    Set<String> present = new HashSet<>();
    String scope = settings.text("classpathDependencyScopeExclude");
    List<String> excludes = settings.list("classpathDependencyExcludes");
    for (Artifact artifact : artifacts) {
      if (!matchesAny(excludes, artifact)
          && (scope.isEmpty() || !new ScopeArtifactFilter(scope).include(artifact))) {
        entries.add(artifact.getFile());
        present.add(Dependencies.key(artifact));
      }
    }
    for (String element : settings.list("additionalClasspathElements")) {
      Settings.commaSeparated(element).forEach(path -> entries.add(settings.resolve(path)));
    }
    for (Artifact artifact :
        dependencies.resolve(
            project, Dependencies.listed(settings, "additionalClasspathDependencies", project))) {
      entries.add(artifact.getFile());
      present.add(Dependencies.key(artifact));
    }
    for (Artifact artifact : dependencies.resolve(project, forFrameworks)) {
      if (present.add(Dependencies.key(artifact))) {
        entries.add(artifact.getFile());
      }
    }
    return new ArrayList<>(entries);
  }

  List<File> scanned() {
    List<File> roots = new ArrayList<>();
    roots.add(settings.file("testClassesDirectory"));
    List<String> patterns = settings.list("dependenciesToScan");
    artifacts.stream()
        .filter(artifact -> matchesAny(patterns, artifact))
        .forEach(artifact -> roots.add(artifact.getFile()));
    return roots;
  }

  /** Failsafe leaves the parameter empty, and tests the packaged jar if there is one. */
  private File mainClasses() {
    File configured = settings.file("classesDirectory");
    File packaged = project.getArtifact().getFile();
    if (configured != null) {
      return configured;
    }
    return packaged != null && packaged.getName().endsWith(".jar")
        ? packaged
        : new File(project.getBuild().getOutputDirectory());
  }

  /** A pattern is {@code group[:artifact[:type[:classifier][:version]]]}, with wildcards. */
  static boolean matchesAny(List<String> patterns, Artifact artifact) {
    String start = Dependencies.key(artifact) + ":" + artifact.getType() + ":";
    String version = artifact.getBaseVersion() + ":";
    String withClassifier = start + Objects.toString(artifact.getClassifier(), "") + ":" + version;
    for (String pattern : patterns) {
      String glob = (pattern + ":*").replaceAll("(^|(?<=:)):", "*:");
      if (SelectorUtils.match(glob, start + version) || SelectorUtils.match(glob, withClassifier)) {
        return true;
      }
    }
    return false;
  }
}
