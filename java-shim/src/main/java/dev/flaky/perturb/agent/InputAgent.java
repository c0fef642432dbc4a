package dev.flaky.perturb.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.objectweb.asm.Opcodes.ASM9;

import dev.flaky.perturb.Point;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Hooks what the JDK cannot be patched for. Libraries are rewritten too, or their time would
 * disagree with the project's. The options {@code lines} and {@code results} add hooks at each of
 * those in the project.
 */
public final class InputAgent implements ClassFileTransformer {
  private final boolean atLines;
  private final boolean atResults;

  private InputAgent(String options) {
    atLines = options.contains("lines");
    atResults = options.contains("results");
  }

  public static void premain(String options, Instrumentation instrumentation) {
    instrumentation.addTransformer(new InputAgent(options == null ? "" : options));
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (!Agent.seesTheHooks(loader) || name == null || name.startsWith("dev/flaky/")) {
      return null;
    }
    String className = name.replace('/', '.');
    boolean isOwn = Agent.isOfTheProject(domain);
    if (isOwn) {
      Point.addProjectClass(className);
    }
    if (!(isOwn && (atLines || atResults)) && !InputSites.mayBeIn(new String(bytes, ISO_8859_1))) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String type, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, method, type, signature, thrown);
            next = isOwn && atLines ? new CollectionSites(next, className) : next;
            return new InputSites(next, isOwn && atResults);
          }
        },
        0);
    return writer.toByteArray();
  }

  private static final class CollectionSites extends AtEachLine {
    private final String className;

    CollectionSites(MethodVisitor next, String className) {
      super(next);
      this.className = className;
    }

    @Override
    void addHook(int line) {
      callWith(className, Hooked.CALLS, "line");
    }
  }
}
