package dev.flaky.maven.settings;

import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.maven.RepositoryUtils;
import org.apache.maven.artifact.Artifact;
import org.codehaus.plexus.util.xml.Xpp3Dom;
import org.codehaus.plexus.util.xml.Xpp3DomBuilder;
import org.codehaus.plexus.util.xml.pull.XmlPullParserException;
import org.eclipse.aether.artifact.DefaultArtifact;

/** Settings and dependencies written as text, so that no test needs a running Maven. */
final class Samples {
  private static final Map<String, Object> MAVENS_OWN =
      Collections.singletonMap("${session}", new Object());

  private Samples() {}

  /** As in Maven, a value that is one unknown property evaluates to nothing. */
  static Settings settings(String version, String xml) {
    try {
      Xpp3Dom configuration = Xpp3DomBuilder.build(new StringReader("<c>" + xml + "</c>"));
      return new Settings(
          configuration,
          text -> text.matches("\\$\\{[^}]*\\}") ? MAVENS_OWN.get(text) : text,
          new File("/shop"),
          version);
    } catch (IOException | XmlPullParserException e) {
      throw new AssertionError(e);
    }
  }

  static List<Artifact> artifacts(String... coordinates) {
    List<Artifact> artifacts = new ArrayList<>();
    for (String one : coordinates) {
      artifacts.add(RepositoryUtils.toArtifact(new DefaultArtifact(one)));
    }
    return artifacts;
  }
}
