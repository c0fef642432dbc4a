package dev.flaky.perturb.agent;

import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.DUP2_X1;
import static org.objectweb.asm.Opcodes.DUP_X2;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.POP2;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.PUTSTATIC;

import dev.flaky.perturb.Access;
import java.util.regex.Pattern;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Puts a hook at each use of a field, a stream, a mock or a database, and at each change. */
final class SharingSites extends MethodVisitor {
  private static final Pattern CHANGES =
      Pattern.compile(
          "(add|put|remove|retain|set|offer|poll|clear|push|pop|append|insert|delete|replace|merge"
              + "|compute|increment|decrement|getAnd|compareAnd|update|accumulate|reset|write|sort"
              + "|register|unregister|attach|detach|invalidate|evict|save|close|shutdown|apply)"
              + "([A-Z].*)?");
  private static final Pattern DATABASE =
      Pattern.compile(
          // An open connection keeps a database in memory from ending.
          "java/sql/(\\w*Statement\\.execute.*|DriverManager\\.getConnection)"
              + "|org/springframework/jdbc/core/.*Template\\.\\w+"
              + "|(javax|jakarta)/persistence/(EntityManager\\.(persist|merge|remove|find|flush)"
              + "|\\w*Query\\.(execute|get\\w+Result|getResult).*)");
  private static final Pattern QUERY = Pattern.compile("executeQuery|(query|find|get).*");

  private final boolean isAConstructor;
  private final boolean isATest;

  SharingSites(MethodVisitor next, boolean isAConstructor, boolean isATest) {
    super(ASM9, next);
    this.isAConstructor = isAConstructor;
    this.isATest = isATest;
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
    Type type = Type.getType(descriptor);
    boolean isOfInterest =
        field.indexOf('$') < 0
            && !owner.startsWith("java/")
            && !(opcode == PUTFIELD && isAConstructor);
    boolean writes = opcode == PUTFIELD || opcode == PUTSTATIC;
    String className = owner.replace('/', '.');
    if (owner.equals("java/lang/System")) {
      usesWhatAllShare("stream:" + field, false);
    } else if (isOfInterest) {
      if (opcode == GETSTATIC || opcode == PUTSTATIC) {
        mv.visitInsn(ACONST_NULL);
      } else {
        copyObjectBelow(opcode == GETFIELD ? 0 : type.getSize());
      }
      hook("uses", Access.number(className, field, "", writes, isATest));
    }
    super.visitFieldInsn(opcode, owner, field, descriptor);
    boolean mayChange = type.getSort() == Type.OBJECT && !descriptor.equals("Ljava/lang/String;");
    if (isOfInterest && !writes && mayChange) {
      mv.visitInsn(DUP);
      hook("holds", Access.number(className, field, type.getClassName(), false, isATest));
    }
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String method, String descriptor, boolean isInterface) {
    int slots = (Type.getArgumentsAndReturnSizes(descriptor) >> 2) - 1;
    boolean hasAReceiver = opcode == INVOKEVIRTUAL || opcode == INVOKEINTERFACE;
    if (owner.startsWith("org/mockito/") && !owner.contains("Matchers")) {
      mv.visitMethodInsn(INVOKESTATIC, Hooked.CALLS, "mocks", "()V", false);
    } else if (isOfADatabase(owner, method)) {
      usesWhatAllShare("database", !QUERY.matcher(method).matches());
    } else if (hasAReceiver
        && slots <= 2
        && !owner.startsWith("java/math/")
        && CHANGES.matcher(method).matches()) {
      copyObjectBelow(slots);
      hook("changes", Access.number("", "", "", true, isATest));
    }
    super.visitMethodInsn(opcode, owner, method, descriptor, isInterface);
  }

  private static boolean isOfADatabase(String owner, String method) {
    return (owner.contains("sql/") || owner.contains("/jdbc/") || owner.contains("/persistence/"))
        && DATABASE.matcher(owner + '.' + method).matches();
  }

  private void usesWhatAllShare(String subject, boolean writes) {
    mv.visitInsn(ACONST_NULL);
    hook("uses", Access.number("", subject, "", writes, isATest));
  }

  /** Puts on top of the stack the object that lies below so many slots. */
  private void copyObjectBelow(int slots) {
    int[][] ways = {{DUP}, {DUP2, POP}, {DUP2_X1, POP2, DUP_X2}};
    for (int opcode : ways[slots]) {
      mv.visitInsn(opcode);
    }
  }

  private void hook(String name, int access) {
    mv.visitLdcInsn(access);
    mv.visitMethodInsn(INVOKESTATIC, Hooked.CALLS, name, "(Ljava/lang/Object;I)V", false);
  }
}
