package dev.flaky.perturb.agent;

import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import dev.flaky.perturb.Point;
import dev.flaky.perturb.Sharing;
import java.io.File;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Makes the project's classes tell {@link Sharing} what they use. */
public final class SharingAgent implements ClassFileTransformer {
  public static void premain(String options, Instrumentation instrumentation) {
    instrumentation.addTransformer(new SharingAgent());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    // A mock's class is generated beside the class that it mocks.
    if (!Agent.seesTheHooks(loader) || !Agent.isOfTheProject(domain) || name.contains("$Mockito")) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    Point.addProjectClass(name.replace('/', '.'));
    boolean isATest = isATest(domain);
    reader.accept(
        new ClassVisitor(ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String type, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, method, type, signature, thrown);
            // Others wait for an initialiser or a lock, so no test stops in one.
            if (method.equals("<clinit>")) {
              return next;
            }
            MethodVisitor sites = new SharingSites(next, method.equals("<init>"), isATest);
            return isATest && (access & ACC_SYNCHRONIZED) == 0 ? new Lines(sites) : sites;
          }
        },
        0);
    return writer.toByteArray();
  }

  private static boolean isATest(ProtectionDomain domain) {
    try {
      return Sharing.holdsTests(new File(domain.getCodeSource().getLocation().toURI()));
    } catch (URISyntaxException noFolder) {
      return false;
    }
  }

  private static final class Lines extends AtEachLine {
    Lines(MethodVisitor next) {
      super(next);
    }

    @Override
    void addHook(int line) {
      mv.visitMethodInsn(INVOKESTATIC, Hooked.CALLS, "testLine", "()V", false);
    }
  }
}
