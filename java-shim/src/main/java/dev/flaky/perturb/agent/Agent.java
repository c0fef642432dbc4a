package dev.flaky.perturb.agent;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;

/** Rewrites the classes that come from folders, which are the project's and not its libraries'. */
public final class Agent implements ClassFileTransformer {
  public static void premain(String options, Instrumentation instrumentation) {
    instrumentation.addTransformer(new Agent());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    // Another loader may not see the hooks.
    if (loader != Agent.class.getClassLoader()
        || source == null
        || source.getLocation() == null
        || !source.getLocation().getPath().endsWith("/")) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(new CallSites(writer), 0);
    return writer.toByteArray();
  }
}
