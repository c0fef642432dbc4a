package dev.flaky.perturb.agent;

import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/**
 * Puts a hook on each line. It waits for the line's first instruction, as a stack map frame may
 * come between, and lets {@code new} go first, as frames refer to its offset.
 */
abstract class AtEachLine extends MethodVisitor {
  private final List<Integer> pending = new ArrayList<>();

  AtEachLine(MethodVisitor next) {
    super(ASM9, next);
  }

  abstract void addHook(int line);

  void callWith(String text, String owner, String hook) {
    mv.visitLdcInsn(text);
    mv.visitMethodInsn(INVOKESTATIC, owner, hook, "(Ljava/lang/String;)V", false);
  }

  @Override
  public void visitLineNumber(int line, Label start) {
    super.visitLineNumber(line, start);
    pending.add(line);
  }

  private void hook() {
    for (int line : pending) {
      addHook(line);
    }
    pending.clear();
  }

  @Override
  public void visitTypeInsn(int opcode, String type) {
    super.visitTypeInsn(opcode, type);
    hook();
  }

  @Override
  public void visitInsn(int opcode) {
    hook();
    super.visitInsn(opcode);
  }

  @Override
  public void visitIntInsn(int opcode, int operand) {
    hook();
    super.visitIntInsn(opcode, operand);
  }

  @Override
  public void visitVarInsn(int opcode, int variable) {
    hook();
    super.visitVarInsn(opcode, variable);
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String name, String type) {
    hook();
    super.visitFieldInsn(opcode, owner, name, type);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String name, String type, boolean isInterface) {
    hook();
    super.visitMethodInsn(opcode, owner, name, type, isInterface);
  }

  @Override
  public void visitInvokeDynamicInsn(String name, String type, Handle linker, Object... arguments) {
    hook();
    super.visitInvokeDynamicInsn(name, type, linker, arguments);
  }

  @Override
  public void visitJumpInsn(int opcode, Label target) {
    hook();
    super.visitJumpInsn(opcode, target);
  }

  @Override
  public void visitLdcInsn(Object value) {
    hook();
    super.visitLdcInsn(value);
  }

  @Override
  public void visitIincInsn(int variable, int increment) {
    hook();
    super.visitIincInsn(variable, increment);
  }

  @Override
  public void visitTableSwitchInsn(int min, int max, Label otherwise, Label... targets) {
    hook();
    super.visitTableSwitchInsn(min, max, otherwise, targets);
  }

  @Override
  public void visitLookupSwitchInsn(Label otherwise, int[] keys, Label[] targets) {
    hook();
    super.visitLookupSwitchInsn(otherwise, keys, targets);
  }
}
