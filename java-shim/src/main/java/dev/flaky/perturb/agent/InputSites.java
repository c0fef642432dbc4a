package dev.flaky.perturb.agent;

import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_1;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import org.objectweb.asm.Handle;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Redirects {@code currentTimeMillis}, which is native, and hooks weak and soft references. */
final class InputSites extends Hooked {
  private static final String CLOCK = "currentTimeMillis";
  private static final String WEAK = "java/lang/ref/WeakReference";
  private static final String SOFT = "java/lang/ref/SoftReference";

  /** By ASM's number for each sort of type. */
  private static final String[] BOXES = {
    "", "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"
  };

  private final boolean atResults;

  InputSites(MethodVisitor next, boolean atResults) {
    super(next, "");
    this.atResults = atResults;
  }

  static boolean mayBeIn(String classFile) {
    return classFile.contains(CLOCK) || classFile.contains(WEAK) || classFile.contains(SOFT);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String descriptor, boolean isInterface) {
    if (owner.equals("java/util/concurrent/locks/LockSupport") && name.equals("parkUntil")) {
      callHook("real", "(J)J");
    }
    super.visitMethodInsn(opcode, ownerOf(owner, name), name, descriptor, isInterface);
    if (name.equals("<init>") && (owner.equals(WEAK) || owner.equals(SOFT))) {
      super.visitInsn(owner.equals(SOFT) ? ICONST_1 : ICONST_0);
      callHook("refers", "(Z)V");
    }
    if (atResults) {
      copyAsObject(Type.getReturnType(descriptor));
      callHook("returned", "(Ljava/lang/Object;)V");
    }
  }

  @Override
  public void visitInvokeDynamicInsn(String name, String type, Handle linker, Object... arguments) {
    Object[] redirected = arguments.clone();
    for (int place = 0; place < redirected.length; place++) {
      if (redirected[place] instanceof Handle) {
        Handle to = (Handle) redirected[place];
        String owner = ownerOf(to.getOwner(), to.getName());
        redirected[place] =
            new Handle(to.getTag(), owner, to.getName(), to.getDesc(), to.isInterface());
      }
    }
    super.visitInvokeDynamicInsn(name, type, linker, redirected);
  }

  private static String ownerOf(String owner, String method) {
    return owner.equals("java/lang/System") && method.equals(CLOCK) ? CALLS : owner;
  }

  private void copyAsObject(Type result) {
    super.visitInsn(result.getSize() == 0 ? ACONST_NULL : result.getSize() == 1 ? DUP : DUP2);
    if (result.getSize() > 0 && result.getSort() < BOXES.length) {
      String box = "java/lang/" + BOXES[result.getSort()];
      String descriptor = '(' + result.getDescriptor() + ")L" + box + ';';
      super.visitMethodInsn(INVOKESTATIC, box, "valueOf", descriptor, false);
    }
  }
}
