package dev.flaky.maven.settings;

import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.toolchain.Toolchain;
import org.apache.maven.toolchain.ToolchainManager;
import org.codehaus.plexus.util.Os;

/** Finds the {@code java} or {@code javac} that a plugin would use. */
public final class Jdks {
  private final MavenSession session;
  private final ToolchainManager toolchains;

  /** Takes the toolchains of this build. */
  public Jdks(MavenSession session, ToolchainManager toolchains) {
    this.session = session;
    this.toolchains = toolchains;
  }

  /**
   * Returns the tool that is named, else that of the plugin's toolchain, else of the build's, else
   * null.
   */
  File chosen(String tool, Settings settings, String named) {
    Map<String, String> wanted = settings.map("jdkToolchain");
    if (!named.isEmpty()) {
      // A bare name is looked up on the PATH.
      return new File(named).getParent() == null ? new File(named) : settings.resolve(named);
    }
    Toolchain toolchain = toolchains.getToolchainFromBuildContext("jdk", session);
    if (!wanted.isEmpty()) {
      List<Toolchain> matching = toolchains.getToolchains(session, "jdk", wanted);
      if (!matching.isEmpty()) {
        toolchain = matching.get(0);
      } else if (tool.equals("java")) {
        // Surefire insists, where the compiler plugin falls back.
        throw new BadSetting("No JDK toolchain matches " + wanted + ". Add one to toolchains.xml.");
      }
    }
    String path = toolchain == null ? null : toolchain.findTool(tool);
    return path == null ? null : new File(path);
  }

  /** Returns a tool of the JDK that runs Maven. */
  static File ofMaven(String tool) {
    File home = new File(System.getProperty("java.home"));
    String path = "bin/" + tool + (Os.isFamily(Os.FAMILY_WINDOWS) ? ".exe" : "");
    // Java 8 calls its `jre` folder home, which has no compiler.
    return new File(
        new File(home, path).isFile() || !home.getName().equals("jre")
            ? home
            : home.getParentFile(),
        path);
  }
}
