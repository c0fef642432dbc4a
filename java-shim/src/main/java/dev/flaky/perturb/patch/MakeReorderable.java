package dev.flaky.perturb.patch;

import static org.objectweb.asm.Opcodes.ACC_FINAL;
import static org.objectweb.asm.Opcodes.ACC_PRIVATE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_SYNTHETIC;
import static org.objectweb.asm.Opcodes.ACC_TRANSIENT;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.INVOKESPECIAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.PUTFIELD;

import dev.flaky.perturb.Reorderable;
import dev.flaky.perturb.Unordered;
import java.util.Arrays;
import java.util.function.Consumer;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Makes a class of the JDK implement {@link Reorderable}. */
final class MakeReorderable extends ClassVisitor {
  private static final String STATE = "flakyState";
  private static final String OBJECT = "Ljava/lang/Object;";

  private final boolean isMap;
  private String className;
  private boolean countsChanges;

  MakeReorderable(ClassVisitor next, boolean isMap) {
    super(ASM9, next);
    this.isMap = isMap;
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    className = name;
    String[] more = Arrays.copyOf(interfaces, interfaces.length + 1);
    more[interfaces.length] = Type.getInternalName(Reorderable.class);
    String generic = signature == null ? null : signature + Type.getDescriptor(Reorderable.class);
    super.visit(version, access, name, generic, parent, more);
  }

  @Override
  public FieldVisitor visitField(
      int access, String name, String descriptor, String signature, Object value) {
    countsChanges |= name.equals("modCount");
    return super.visitField(access, name, descriptor, signature, value);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] thrown) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
    if (!name.equals("<init>")) {
      return next;
    }
    return Insert.atReturns(
        next,
        code -> {
          code.visitVarInsn(ALOAD, 0);
          code.visitInsn(DUP);
          Insert.call(Unordered.class, "created").accept(code);
          code.visitFieldInsn(PUTFIELD, className, STATE, OBJECT);
        });
  }

  @Override
  public void visitEnd() {
    super.visitField(ACC_PRIVATE | ACC_TRANSIENT | ACC_SYNTHETIC, STATE, OBJECT, null, null);
    add(STATE, "()" + OBJECT, code -> code.visitFieldInsn(GETFIELD, className, STATE, OBJECT));
    add(
        STATE,
        '(' + OBJECT + ")V",
        code -> {
          code.visitVarInsn(ALOAD, 1);
          code.visitFieldInsn(PUTFIELD, className, STATE, OBJECT);
        });
    add(
        "flakyChanges",
        "()I",
        code -> {
          if (countsChanges) {
            code.visitFieldInsn(GETFIELD, className, "modCount", "I");
          } else {
            code.visitInsn(ICONST_0);
          }
        });
    add(
        "flakyItems",
        "()Ljava/util/Set;",
        code -> {
          if (isMap) {
            code.visitMethodInsn(INVOKESPECIAL, className, "entrySet", "()Ljava/util/Set;", false);
          }
        });
    super.visitEnd();
  }

  /** The body finds {@code this} on the stack, and leaves the result there. */
  private void add(String name, String descriptor, Consumer<MethodVisitor> body) {
    MethodVisitor code =
        super.visitMethod(ACC_PUBLIC | ACC_FINAL | ACC_SYNTHETIC, name, descriptor, null, null);
    code.visitCode();
    code.visitVarInsn(ALOAD, 0);
    body.accept(code);
    code.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
    code.visitMaxs(0, 0);
    code.visitEnd();
  }
}
