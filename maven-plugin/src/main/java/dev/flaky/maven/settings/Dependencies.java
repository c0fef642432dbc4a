package dev.flaky.maven.settings;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Dependency;
import org.apache.maven.model.Exclusion;
import org.apache.maven.project.DefaultDependencyResolutionRequest;
import org.apache.maven.project.DependencyResolutionException;
import org.apache.maven.project.MavenProject;
import org.apache.maven.project.ProjectDependenciesResolver;
import org.eclipse.aether.RepositoryException;
import org.eclipse.aether.RepositorySystem;
import org.eclipse.aether.RepositorySystemSession;
import org.eclipse.aether.collection.CollectRequest;
import org.eclipse.aether.graph.DependencyNode;
import org.eclipse.aether.resolution.DependencyRequest;

/** Resolves one module's dependencies, and those that plugins add to them. */
public final class Dependencies {
  private final RepositorySystemSession repositories;
  private final ProjectDependenciesResolver projectResolver;
  private final RepositorySystem system;
  private List<Artifact> ofTests;

  /** Takes Maven's resolvers. */
  public Dependencies(
      MavenSession session, ProjectDependenciesResolver projectResolver, RepositorySystem system) {
    this.repositories = session.getRepositorySession();
    this.projectResolver = projectResolver;
    this.system = system;
  }

  /** Returns the dependencies of every scope, in classpath order. */
  List<Artifact> ofTests(MavenProject project) {
    if (ofTests == null) {
      try {
        ofTests =
            flatten(
                projectResolver
                    .resolve(new DefaultDependencyResolutionRequest(project, repositories))
                    .getDependencyGraph());
      } catch (DependencyResolutionException e) {
        throw new BadSetting(
            "The tests' dependencies cannot be resolved. With -pl, add -am; otherwise make `mvn test-compile` pass.",
            e);
      }
    }
    return ofTests;
  }

  /** Returns the wanted artifacts with what they depend on. */
  List<Artifact> resolve(MavenProject project, List<Dependency> wanted) {
    if (wanted.isEmpty()) {
      return Collections.emptyList();
    }
    CollectRequest collect = new CollectRequest();
    wanted.forEach(
        dependency ->
            collect.addDependency(
                RepositoryUtils.toDependency(dependency, repositories.getArtifactTypeRegistry())));
    // Maven 4 refuses a repository that is listed twice.
    Set<String> ids = new HashSet<>();
    Stream.of(project.getRemoteProjectRepositories(), project.getRemotePluginRepositories())
        .flatMap(List::stream)
        .filter(repository -> ids.add(repository.getId()))
        .forEach(collect::addRepository);
    try {
      return flatten(
          system.resolveDependencies(repositories, new DependencyRequest(collect, null)).getRoot());
    } catch (RepositoryException e) {
      String names =
          wanted.stream()
              .map(d -> d.getArtifactId() + " " + d.getVersion())
              .collect(Collectors.joining(", "));
      String next =
          repositories.isOffline() ? "Run once without -o." : "Check the build's repositories.";
      throw new BadSetting("The tests need " + names + ", which Maven cannot resolve. " + next, e);
    }
  }

  /** Reads coordinates from a plugin's configuration. A missing version is the managed one. */
  static List<Dependency> listed(Settings settings, String name, MavenProject project) {
    List<Dependency> dependencies = new ArrayList<>();
    for (Settings item : settings.children(name)) {
      Dependency dependency =
          named(item.text("groupId") + ":" + item.text("artifactId"), item.text("version"));
      dependency.setType(item.text("type").isEmpty() ? "jar" : item.text("type"));
      dependency.setClassifier(item.text("classifier").isEmpty() ? null : item.text("classifier"));
      Artifact managed = project.getManagedVersionMap().get(dependency.getManagementKey());
      if (dependency.getVersion().isEmpty() && managed != null) {
        dependency.setVersion(managed.getVersion());
      }
      for (Settings excluded : item.children("exclusions")) {
        Exclusion exclusion = new Exclusion();
        exclusion.setGroupId(excluded.text("groupId"));
        exclusion.setArtifactId(excluded.text("artifactId"));
        dependency.addExclusion(exclusion);
      }
      dependencies.add(dependency);
    }
    return dependencies;
  }

  /** Takes {@code group:artifact} and a version. */
  static Dependency named(String key, String version) {
    Dependency dependency = new Dependency();
    dependency.setGroupId(key.substring(0, key.indexOf(':')));
    dependency.setArtifactId(key.substring(key.indexOf(':') + 1));
    dependency.setVersion(version);
    return dependency;
  }

  static String key(Artifact artifact) {
    return artifact.getGroupId() + ":" + artifact.getArtifactId();
  }

  private static List<Artifact> flatten(DependencyNode root) {
    Set<Artifact> artifacts = new LinkedHashSet<>();
    RepositoryUtils.toArtifacts(artifacts, root.getChildren(), Collections.emptyList(), null);
    artifacts.removeIf(
        artifact ->
            artifact.getFile() == null || !artifact.getArtifactHandler().isAddedToClasspath());
    return new ArrayList<>(artifacts);
  }
}
