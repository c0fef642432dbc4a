package dev.flaky.perturb.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.objectweb.asm.Opcodes.ASM9;

import dev.flaky.perturb.Clock;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/**
 * Gives the callers of {@code currentTimeMillis}, which is native, the shifted clock. Libraries get
 * it too, or their time would disagree with the project's.
 */
public final class ClockCalls implements ClassFileTransformer {
  private static final String METHOD = "currentTimeMillis";

  public static void premain(String options, Instrumentation instrumentation) {
    instrumentation.addTransformer(new ClockCalls());
  }

  public static long currentTimeMillis() {
    return Clock.millis(System.currentTimeMillis());
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    // Another loader may not see this class.
    if (loader != ClockCalls.class.getClassLoader()
        || !new String(bytes, ISO_8859_1).contains(METHOD)) {
      return null;
    }
    ClassWriter writer = new ClassWriter(0);
    new ClassReader(bytes).accept(new Redirect(writer), 0);
    return writer.toByteArray();
  }

  private static final class Redirect extends ClassVisitor {
    Redirect(ClassVisitor next) {
      super(ASM9, next);
    }

    @Override
    public MethodVisitor visitMethod(
        int access, String name, String descriptor, String signature, String[] exceptions) {
      MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
      return new MethodVisitor(ASM9, next) {
        @Override
        public void visitMethodInsn(
            int opcode, String owner, String method, String type, boolean isInterface) {
          boolean isClock = owner.equals("java/lang/System") && method.equals(METHOD);
          String target = isClock ? Type.getInternalName(ClockCalls.class) : owner;
          super.visitMethodInsn(opcode, target, method, type, isInterface);
        }
      };
    }
  }
}
