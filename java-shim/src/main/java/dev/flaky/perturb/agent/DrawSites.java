package dev.flaky.perturb.agent;

import java.util.regex.Pattern;
import org.objectweb.asm.MethodVisitor;

/** Puts a hook at each source of randomness. */
final class DrawSites extends Hooked {
  private static final Pattern WITHOUT_A_SEED =
      Pattern.compile(
          "java/util/concurrent/ThreadLocalRandom\\.current\\(.*|java/util/UUID\\.randomUUID\\(.*"
              + "|java/(security/SecureRandom|util/SplittableRandom)\\.<init>\\(\\)V"
              + "|java/util/Collections\\.shuffle\\(Ljava/util/List;\\)V");

  DrawSites(MethodVisitor next, String method) {
    super(next, method);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    String call = owner.startsWith("java/") ? owner + '.' + name + descriptor : "";
    if (call.equals("java/lang/Math.random()D")) {
      withSite("random", "D");
    } else if (call.equals("java/util/Random.<init>()V")) {
      withSite("seed", "J");
      super.visitMethodInsn(opcode, owner, name, "(J)V", isInterface);
    } else {
      if (WITHOUT_A_SEED.matcher(call).matches()) {
        withSite("draws", "V");
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
    }
  }

  private void withSite(String hook, String result) {
    super.visitLdcInsn(site());
    callHook(hook, "(Ljava/lang/String;)" + result);
  }
}
