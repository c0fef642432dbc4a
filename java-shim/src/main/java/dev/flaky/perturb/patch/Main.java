package dev.flaky.perturb.patch;

import dev.flaky.perturb.agent.Agent;
import dev.flaky.perturb.agent.InputAgent;
import dev.flaky.perturb.agent.LineHits;
import dev.flaky.perturb.agent.SharingAgent;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collections;
import java.util.function.Consumer;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** Run by the engine on the project's JDK. Apart from sharing, no two parts have the same class. */
public final class Main {
  private static final String HOOKS = "dev/flaky/perturb/";

  private Main() {}

  public static void main(String[] args) throws IOException, URISyntaxException {
    Path out = Paths.get(args[0]);
    writePart(out.resolve("unordered"), CollectionEdits::addTo, HookEdits::addListings);
    writePart(out.resolve("environment"), HookEdits::addDefaults);
    writePart(
        out.resolve("timing"),
        ThreadEdits::addHandOvers,
        ThreadEdits::addWaits,
        InputEdits::addClocks,
        InputEdits::addSockets,
        InputEdits::addWeakMaps,
        DrawEdits::addTo);
    writePart(
        out.resolve("sharing"),
        SharingEdits::addSettings,
        SharingEdits::addFiles,
        SharingEdits::addPorts);
    writeAgent(out.resolve("sharing.jar"), SharingAgent.class);
    writeAgent(out.resolve("inputs.jar"), InputAgent.class);
    writeAgent(out.resolve("threads.jar"), Agent.class);
    writeAgent(out.resolve("lines.jar"), LineHits.class);
    writePart(out.resolve("hooks"), HookEdits::addFiles);
    copyHooks(out.resolve("hooks"));
  }

  @SafeVarargs
  private static void writePart(Path folder, Consumer<JdkPatch>... edits) throws IOException {
    JdkPatch patch = new JdkPatch();
    for (Consumer<JdkPatch> edit : edits) {
      edit.accept(patch);
    }
    patch.writeTo(folder);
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
