package dev.flaky.perturb.agent;

import static org.objectweb.asm.Opcodes.ACONST_NULL;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ARETURN;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.CHECKCAST;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.F_SAME1;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_1;
import static org.objectweb.asm.Opcodes.IFLT;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.ILOAD;
import static org.objectweb.asm.Opcodes.INTEGER;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.LRETURN;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.RETURN;

import java.sql.ResultSet;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** A public method of a JDBC driver, which is known by its name and its parameters. */
final class DriverSites extends MethodVisitor {
  private static final String JDBC = "dev/flaky/database/Jdbc";
  private static final String ROW_ORDER = "dev/flaky/database/RowOrder";
  private static final String OBJECT = "Ljava/lang/Object;";
  private static final String TEXT = "Ljava/lang/String;";
  private static final List<String> STATEMENTS =
      Arrays.asList(
          "execute",
          "executeQuery",
          "executeUpdate",
          "executeLargeUpdate",
          "executeBatch",
          "executeLargeBatch");
  private static final List<String> POSITIONS =
      Arrays.asList("next()Z", "isFirst()Z", "isLast()Z", "getRow()I");

  private final String name;
  private final String type;
  private final boolean takesSql;
  private final boolean connects;
  private final boolean prepares;
  private final boolean executes;

  DriverSites(MethodVisitor next, String name, String type) {
    super(ASM9, next);
    this.name = name;
    this.type = type;
    takesSql = type.startsWith("(" + TEXT);
    connects = name.equals("connect") && type.startsWith("(" + TEXT + "Ljava/util/Properties;)L");
    prepares = takesSql && (name.equals("prepareStatement") || name.equals("prepareCall"));
    executes = STATEMENTS.contains(name) && (takesSql || type.startsWith("()"));
  }

  /** From the text of a class file. Most of a driver's classes have no part in its API. */
  static boolean mayBeIn(String bytes) {
    return bytes.contains("java/sql/SQLException");
  }

  @Override
  public void visitCode() {
    super.visitCode();
    if (connects) {
      for (int slot = 0; slot < 3; slot++) {
        mv.visitVarInsn(ALOAD, slot);
      }
      call(JDBC, "connecting", "(" + OBJECT + TEXT + "Ljava/util/Properties;)V");
    } else if (executes || (name.equals("addBatch") && takesSql)) {
      loadThisAndSql();
      if (executes) {
        mv.visitInsn(name.endsWith("Batch") ? ICONST_1 : ICONST_0);
      }
      call(
          JDBC,
          executes ? "executing" : "batched",
          "(" + OBJECT + TEXT + (executes ? "Z)V" : ")V"));
    } else if (POSITIONS.contains(name + type)) {
      mv.visitVarInsn(ALOAD, 0);
      mv.visitLdcInsn(name);
      call(ROW_ORDER, "answer", "(" + OBJECT + TEXT + ")I");
      returnUnless(IFLT, IRETURN, INTEGER);
    } else if (name.equals("createStatement") || (prepares && name.equals("prepareStatement"))) {
      makeScrollable();
    }
    if (prepares) {
      mv.visitVarInsn(ALOAD, 1);
      call(JDBC, "preparing", "(" + TEXT + ")V");
    }
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode == ARETURN && (connects || prepares)) {
      mv.visitInsn(DUP);
      call(JDBC, connects ? "connected" : "prepared", "(" + OBJECT + ")V");
    } else if ((opcode == ARETURN || opcode == IRETURN || opcode == LRETURN)
        && (executes || name.equals("getResultSet"))) {
      mv.visitInsn(opcode == LRETURN ? DUP2 : DUP);
      if (opcode != ARETURN) {
        String sort = Type.getReturnType(type).getDescriptor();
        String box =
            "java/lang/" + (sort.equals("Z") ? "Boolean" : sort.equals("J") ? "Long" : "Integer");
        call(box, "valueOf", "(" + (sort.matches("[ZJ]") ? sort : "I") + ")L" + box + ";");
      }
      mv.visitVarInsn(ALOAD, 0);
      call(JDBC, executes ? "executed" : "fetched", "(" + OBJECT + OBJECT + ")V");
    } else if (opcode == RETURN
        && Arrays.asList("commit()V", "rollback()V", "setAutoCommit(Z)V").contains(name + type)) {
      mv.visitVarInsn(ALOAD, 0);
      call(
          JDBC,
          name.equals("setAutoCommit")
              ? "switched"
              : name.equals("commit") ? "committed" : "rolledBack",
          "(" + OBJECT + ")V");
    }
    super.visitInsn(opcode);
  }

  /** For the forms without options, and those with just a type and a concurrency. */
  private void makeScrollable() {
    String options = type.substring(takesSql ? TEXT.length() + 1 : 1, type.indexOf(')'));
    if (!options.isEmpty() && !options.equals("II")) {
      return;
    }
    loadThisAndSql();
    if (options.isEmpty()) {
      mv.visitLdcInsn(ResultSet.TYPE_FORWARD_ONLY);
      mv.visitLdcInsn(ResultSet.CONCUR_READ_ONLY);
    } else {
      mv.visitVarInsn(ILOAD, takesSql ? 2 : 1);
      mv.visitVarInsn(ILOAD, takesSql ? 3 : 2);
    }
    call(ROW_ORDER, "scrollable", "(" + OBJECT + TEXT + "II)" + OBJECT);
    String returned = Type.getReturnType(type).getInternalName();
    mv.visitTypeInsn(CHECKCAST, returned);
    returnUnless(IFNULL, ARETURN, returned);
  }

  private void loadThisAndSql() {
    mv.visitVarInsn(ALOAD, 0);
    if (takesSql) {
      mv.visitVarInsn(ALOAD, 1);
    } else {
      mv.visitInsn(ACONST_NULL);
    }
  }

  /** Returns what is on the stack, unless that passes the test. */
  private void returnUnless(int test, int returning, Object onTheStack) {
    Label goOn = new Label();
    mv.visitInsn(DUP);
    mv.visitJumpInsn(test, goOn);
    mv.visitInsn(returning);
    mv.visitLabel(goOn);
    mv.visitFrame(F_SAME1, 0, null, 1, new Object[] {onTheStack});
    mv.visitInsn(POP);
  }

  private void call(String owner, String method, String descriptor) {
    mv.visitMethodInsn(INVOKESTATIC, owner, method, descriptor, false);
  }
}
