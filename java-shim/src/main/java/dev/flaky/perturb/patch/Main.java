package dev.flaky.perturb.patch;

import dev.flaky.perturb.agent.Agent;
import dev.flaky.perturb.agent.ClockCalls;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Run by the engine on the project's JDK, with a kind and a folder to fill. */
public final class Main {
  private static final String HOOKS = "dev/flaky/perturb/";

  private Main() {}

  public static void main(String[] args) throws IOException, URISyntaxException {
    Path out = Paths.get(args[1]);
    Path classes = out.resolve("classes");
    JdkPatch patch = new JdkPatch();
    switch (args[0]) {
      case "unordered":
        CollectionEdits.addTo(patch);
        HookEdits.addListings(patch);
        break;
      case "environment":
        HookEdits.addDefaults(patch);
        break;
      case "clock":
        HookEdits.addClocks(patch);
        writeAgent(out.resolve("agent.jar"), ClockCalls.class);
        break;
      default:
        HookEdits.addHandOffs(patch);
        writeAgent(out.resolve("agent.jar"), Agent.class);
    }
    patch.writeTo(classes);
    copyHooks(classes);
  }

  private static void copyHooks(Path classes) throws IOException, URISyntaxException {
    Files.createDirectories(classes.resolve(HOOKS));
    File own = new File(Main.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (JarFile jar = new JarFile(own)) {
      for (JarEntry entry : Collections.list(jar.entries())) {
        if (entry.getName().matches(HOOKS + "[\\w$]+\\.class")) {
          try (InputStream in = jar.getInputStream(entry)) {
            Files.copy(in, classes.resolve(entry.getName()));
          }
        }
      }
    }
  }

  /** A manifest is enough, as the agent's class is on the classpath with the runner. */
  private static void writeAgent(Path file, Class<?> agent) throws IOException {
    Manifest manifest = new Manifest();
    manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
    manifest.getMainAttributes().putValue("Premain-Class", agent.getName());
    new JarOutputStream(Files.newOutputStream(file), manifest).close();
  }
}
