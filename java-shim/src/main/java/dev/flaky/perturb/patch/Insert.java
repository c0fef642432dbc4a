package dev.flaky.perturb.patch;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.RETURN;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.function.Consumer;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** The places in a method at which code can be added. */
final class Insert {
  private Insert() {}

  static MethodVisitor atStart(MethodVisitor next, Consumer<MethodVisitor> code) {
    return new MethodVisitor(ASM9, next) {
      @Override
      public void visitCode() {
        super.visitCode();
        code.accept(next);
      }
    };
  }

  /** The result, if there is one, is on the stack. */
  static MethodVisitor atReturns(MethodVisitor next, Consumer<MethodVisitor> code) {
    return new MethodVisitor(ASM9, next) {
      @Override
      public void visitInsn(int opcode) {
        if (opcode >= IRETURN && opcode <= RETURN) {
          code.accept(next);
        }
        super.visitInsn(opcode);
      }
    };
  }

  /** Around each call of the method named as {@code pkg/Class.name}. */
  static MethodVisitor atCalls(
      MethodVisitor next,
      String callee,
      Consumer<MethodVisitor> before,
      Consumer<MethodVisitor> after) {
    return new MethodVisitor(ASM9, next) {
      @Override
      public void visitMethodInsn(
          int opcode, String owner, String name, String descriptor, boolean isInterface) {
        boolean wanted = callee.equals(owner + '.' + name);
        if (wanted) {
          before.accept(next);
        }
        super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
        if (wanted) {
          after.accept(next);
        }
      }
    };
  }

  /** The code that calls a static hook, whose arguments are on the stack. */
  static Consumer<MethodVisitor> call(Class<?> hooks, String name) {
    Method hook =
        Arrays.stream(hooks.getMethods())
            .filter(method -> method.getName().equals(name))
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException(name));
    String owner = Type.getInternalName(hooks);
    return code ->
        code.visitMethodInsn(INVOKESTATIC, owner, name, Type.getMethodDescriptor(hook), false);
  }
}
