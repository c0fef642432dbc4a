package dev.flaky.perturb.agent;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** A method of the project that gets calls of {@link Calls}. */
abstract class Hooked extends MethodVisitor {
  static final String CALLS = Type.getInternalName(Calls.class);

  private final String method;
  private int line;

  /** The method is named as {@code pkg.Class.name}. */
  Hooked(MethodVisitor next, String method) {
    super(ASM9, next);
    this.method = method;
  }

  @Override
  public void visitLineNumber(int number, Label start) {
    line = number;
    super.visitLineNumber(number, start);
  }

  String site() {
    return method + ':' + line;
  }

  void callHook(String name, String descriptor) {
    mv.visitMethodInsn(INVOKESTATIC, CALLS, name, descriptor, false);
  }
}
