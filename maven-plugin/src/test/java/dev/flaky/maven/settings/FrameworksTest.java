package dev.flaky.maven.settings;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.maven.model.Dependency;
import org.junit.jupiter.api.Test;

/** The choice of provider, as each generation of Surefire makes it. */
class FrameworksTest {
  private static final String JUNIT4 = "junit:junit:4.13.2";
  private static final String COMMONS = "org.junit.platform:junit-platform-commons:1.9.3";
  private static final String ENGINE = "org.junit.platform:junit-platform-engine:1.9.3";
  private static final String API = "org.junit.jupiter:junit-jupiter-api:5.9.3";
  private static final String JUPITER = "org.junit.jupiter:junit-jupiter-engine:5.9.3";
  private static final String NAMES =
      "<junitArtifactName>junit:junit</junitArtifactName><testNGArtifactName>org.testng:testng</testNGArtifactName>";

  private final Set<String> warnings = new HashSet<>();
  private List<Dependency> ofPlugin = emptyList();

  private String choice(String surefire, String... dependencies) {
    Frameworks frameworks =
        new Frameworks(
            Samples.settings(surefire, NAMES), Samples.artifacts(dependencies), ofPlugin, warnings);
    return frameworks.names()
        + " + "
        + frameworks.missingArtifacts().stream()
            .map(added -> added.getArtifactId() + " " + added.getVersion())
            .collect(toList());
  }

  @Test
  void olderFrameworksNeedNothingAdded() {
    assertEquals("[junit3] + []", choice("2.12.4", "junit:junit:3.8.1"));
    assertEquals("[junit4] + []", choice("3.5.4", JUNIT4));
    assertEquals("[testng, junit4] + []", choice("3.5.4", JUNIT4, "org.testng:testng:6.8"));
    assertEquals("[testng] + []", choice("3.5.4", JUNIT4, "org.testng:testng:7.11.0"));
  }

  @Test
  void theApiAloneBringsBothEngines() {
    assertEquals(
        "[platform] + [junit-jupiter-engine 5.9.3, junit-vintage-engine 5.9.3, junit-platform-launcher 1.9.3]",
        choice("3.5.4", JUNIT4, API, COMMONS));
  }

  @Test
  void aDeclaredEngineLeavesJunit4OutUntilThePlatformIsTheOnlyProvider() {
    assertEquals(
        "[platform] + [junit-platform-launcher 1.9.3]",
        choice("3.5.4", JUNIT4, API, COMMONS, ENGINE, JUPITER));
    assertEquals(
        "[platform] + [junit-vintage-engine 5.9.3, junit-platform-launcher 1.9.3]",
        choice("3.6.1", JUNIT4, API, COMMONS, ENGINE, JUPITER));
  }

  @Test
  void anOldSurefireIgnoresJupiterAndWeSaySo() {
    assertEquals("[junit4] + []", choice("2.12.4", JUNIT4, API, COMMONS, ENGINE, JUPITER));
    assertTrue(warnings.iterator().next().contains("runs no Jupiter tests"));
  }

  @Test
  void aDeclaredProviderWins() {
    ofPlugin =
        singletonList(Dependencies.named("org.apache.maven.surefire:surefire-junit47", "3.5.4"));
    assertEquals("[junit4] + []", choice("3.5.4", JUNIT4, API, COMMONS, "org.testng:testng:6.8"));
  }

  @Test
  void anEngineAmongThePluginsDependenciesDecidesTheLauncher() {
    ofPlugin = singletonList(Dependencies.named("org.junit.vintage:junit-vintage-engine", "5.8.2"));
    assertEquals(
        "[platform] + [junit-vintage-engine 5.8.2, junit-platform-engine 1.8.2, junit-platform-launcher 1.8.2]",
        choice("3.5.4", JUNIT4));
    assertEquals(
        "[platform] + [junit-vintage-engine 5.8.2, junit-platform-engine 1.9.3, junit-platform-launcher 1.9.3]",
        choice("3.5.4", API, COMMONS));
  }
}
