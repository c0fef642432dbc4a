package dev.flaky.maven.settings;

import static dev.flaky.maven.settings.Samples.settings;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.Collections.singleton;
import static java.util.Collections.singletonList;
import static java.util.Collections.singletonMap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Properties;
import java.util.Set;
import org.apache.maven.artifact.Artifact;
import org.apache.maven.project.MavenProject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Surefire's and the compiler's parameters, one at a time. */
class TranslationTest {
  private final Set<String> warnings = new LinkedHashSet<>();

  private String selection(String version, String xml, String field) {
    return new Selection(settings(version, xml), false, warnings).translate().get(field).toString();
  }

  private ForkedJvm jvm(String xml) {
    return new ForkedJvm(settings("3.5.4", xml), warnings);
  }

  private static Properties property(String name, String value) {
    Properties properties = new Properties();
    properties.setProperty(name, value);
    return properties;
  }

  @Test
  void defaultIncludesFollowTheVersion() {
    assertFalse(selection("2.19.1", "", "selection").contains("*Tests"));
    assertTrue(selection("3.0.0-M5", "", "selection").endsWith("*Tests.java], excludes=[**/*$*]}"));
  }

  @Test
  void aPatternFileIsReadAsWindowsSavesIt(@TempDir Path folder) throws IOException {
    Path file =
        Files.write(
            folder.resolve("skip.txt"),
            "\uFEFF# slow\r\n**/Slow*\r\n\r\n Big* \r\n".getBytes(UTF_8));
    String xml = "<includes>A,B</includes><excludesFile>" + file + "</excludesFile>";
    assertEquals(
        "{includes=[A, B], excludes=[**/Slow*, Big*]}", selection("3.5.4", xml, "selection"));
    assertEquals(
        "{includes=[C#d], excludes=[]}", selection("3.5.4", xml + "<test>C#d</test>", "selection"));
  }

  @Test
  void aJvmForEachClassHasTwoSpellings() {
    assertEquals("1", selection("2.12.4", "<forkMode>always</forkMode>", "fork_every"));
    assertEquals("1", selection("3.5.4", "<reuseForks>false</reuseForks>", "fork_every"));
    assertEquals(
        "0",
        selection(
            "3.5.4", "<reuseForks default-value='true'>${reuseForks}</reuseForks>", "fork_every"));
  }

  @Test
  void argLineIsFilledLateAndSplitAsByAShell() {
    ForkedJvm jvm =
        jvm("<argLine>@{agent}\n @{unset} -Dname='a b' -Dn=${surefire.forkNumber}</argLine>");
    assertEquals(
        asList("-javaagent:C:\\my $1.jar", "-Dname=a b", "-Dn={fork}"),
        jvm.arguments(property("agent", "\"-javaagent:C:\\my $1.jar\"")));
    assertEquals(
        singleton("Nothing sets @{unset} in Surefire's argLine, so flaky leaves it out."),
        warnings);
    assertThrows(
        BadSetting.class, () -> jvm("<argLine>-Da='b</argLine>").arguments(new Properties()));
  }

  @Test
  void laterSourcesOfPropertiesWin() {
    ForkedJvm jvm =
        jvm(
            "<systemProperties><property><name>a</name><value>1</value></property><b>1</b></systemProperties>"
                + "<systemPropertyVariables><b>2</b><c>2</c><d/></systemPropertyVariables>");
    Properties commandLine = property("c", "3");
    commandLine.setProperty("flaky.seed", "7");
    assertEquals("{a=1, b=2, c=3, d=}", jvm.systemProperties(commandLine).toString());
  }

  @Test
  void theEnvironmentIsInheritedLessWhatIsExcluded() {
    ForkedJvm jvm =
        jvm(
            "<excludedEnvironmentVariables>CI</excludedEnvironmentVariables><environmentVariables><TZ>UTC</TZ></environmentVariables>");
    assertEquals(singletonMap("TZ", "UTC"), jvm.environment(singletonMap("CI", "1"), null));
  }

  @Test
  void providerPropertiesGetTheRunnersNames() {
    Settings settings =
        settings(
            "3.5.4",
            "<groups>fast, db</groups><properties><configurationParameters>a.b = 1\n c=2</configurationParameters><odd>1</odd></properties>");
    assertEquals(
        "[[includeTags, fast], [includeTags, db], [platform.a.b, 1], [platform.c, 2]]",
        new FrameworkSettings(settings, singletonList("platform"), warnings)
            .translate()
            .toString());
    assertTrue(warnings.iterator().next().contains(" odd "));
  }

  @Test
  void aParameterThatWeDoNotKnowIsNamed() {
    String xml =
        "<future>on</future><unset default-value='1'>${unset}</unset><useFile>false</useFile>";
    Unsupported.warnAbout(settings("9.0", xml + "<session>${session}</session>"), warnings);
    assertEquals(singleton("flaky does not honour Surefire's future."), warnings);
  }

  @Test
  void parallelSettingsAreHandedOnWhereTheProviderReadsThem() {
    Settings both = settings("3.5.4", "<parallel>classes</parallel><forkCount>1C</forkCount>");
    assertEquals(
        "{parallel_threads=Surefire's parallel=classes, parallel_forks=Surefire's forkCount=1C}",
        Parallelism.translate(both, singletonList("junit4")).toString());
    Settings ignored = settings("3.5.4", "<parallel>classes</parallel><forkCount>1</forkCount>");
    assertEquals("{}", Parallelism.translate(ignored, singletonList("platform")).toString());
  }

  @Test
  void dependenciesAreMatchedByAnyPrefixOfTheirCoordinates() {
    Artifact tests = Samples.artifacts("org.shop:core:jar:tests:1.2").get(0);
    for (String pattern :
        asList("org.shop", "org.*:core", ":core", "org.shop:core:jar:tests", "*:*:jar:1.*")) {
      assertTrue(TestClasspath.matchesAny(singletonList(pattern), tests), pattern);
    }
    assertFalse(
        TestClasspath.matchesAny(asList("org.sho", "org.shop:cor", "org.shop:core:war"), tests));
  }

  @Test
  void testSettingsOfTheCompilerBeatTheGeneralOnes() {
    String xml =
        "<source>8</source><release>8</release><testRelease>17</testRelease><parameters>true</parameters><compilerArgs><arg>-Xlint</arg></compilerArgs>";
    Javac javac = new Javac(new MavenProject(), settings("3.13.0", xml), warnings);
    assertEquals(asList("--release", "17", "-g", "-parameters", "-Xlint"), javac.options(true));
    assertEquals(asList("-source", "8", "-g", "-parameters", "-Xlint"), javac.options(false));
  }
}
