package dev.flaky.perturb.patch;

import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ACC_TRANSIENT;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_1;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.LLOAD;
import static org.objectweb.asm.Opcodes.LSTORE;
import static org.objectweb.asm.Opcodes.PUTFIELD;

import dev.flaky.perturb.Draws;
import java.util.function.Consumer;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;

/** Hooks the one method of each generator that all its numbers come from. */
final class DrawEdits {
  private static final String RANDOM = "java/util/Random";
  private static final String SPLITTABLE = "java/util/SplittableRandom";
  private static final String SECURE = "java/security/SecureRandom";

  /** True in a generator that was given no seed. */
  private static final String IS_FREE = "flakyIsFree";

  private DrawEdits() {}

  static void addTo(JdkPatch patch) {
    mark(patch, RANDOM, "<init>\\(\\)V");
    Consumer<MethodVisitor> seed = load(LLOAD, 1).andThen(hook("seed")).andThen(load(LSTORE, 1));
    patch.atStart(RANDOM, "(<init>|setSeed)\\(J\\)V", seed);
    patch.atStart(SPLITTABLE, "<init>\\(J\\)V", seed);
    patch.atReturns(
        RANDOM, "next\\(I\\)I", load(ILOAD, 1).andThen(isFree(RANDOM)).andThen(hook("someBits")));

    mark(patch, SPLITTABLE, "<init>\\(\\)V");
    patch.atReturns(SPLITTABLE, "nextSeed\\(\\)J", isFree(SPLITTABLE).andThen(hook("bits")));

    mark(patch, SECURE, "<init>\\((L.*)?\\)V");
    patch.atReturns(
        SECURE,
        "nextBytes\\(\\[B\\)V",
        load(ALOAD, 1).andThen(isFree(SECURE)).andThen(hook("bytes")));

    Consumer<MethodVisitor> always = code -> code.visitInsn(ICONST_1);
    patch.atReturns(
        "java/util/concurrent/ThreadLocalRandom", "nextSeed\\(\\)J", always.andThen(hook("bits")));
  }

  private static void mark(JdkPatch patch, String generator, String constructors) {
    patch.editClass(
        generator,
        next ->
            new ClassVisitor(ASM9, next) {
              @Override
              public void visitEnd() {
                super.visitField(
                    ACC_PRIVATE | ACC_TRANSIENT | ACC_SYNTHETIC, IS_FREE, "Z", null, null);
                super.visitEnd();
              }
            });
    patch.atReturns(generator, constructors, setFree(generator, ICONST_1));
    patch.atStart(generator, "setSeed\\(.*", setFree(generator, ICONST_0));
  }

  private static Consumer<MethodVisitor> setFree(String generator, int constant) {
    return load(ALOAD, 0)
        .andThen(code -> code.visitInsn(constant))
        .andThen(code -> code.visitFieldInsn(PUTFIELD, generator, IS_FREE, "Z"));
  }

  private static Consumer<MethodVisitor> isFree(String generator) {
    return load(ALOAD, 0).andThen(code -> code.visitFieldInsn(GETFIELD, generator, IS_FREE, "Z"));
  }

  private static Consumer<MethodVisitor> load(int opcode, int variable) {
    return code -> code.visitVarInsn(opcode, variable);
  }

  private static Consumer<MethodVisitor> hook(String name) {
    return Insert.call(Draws.class, name);
  }
}
