package dev.flaky.perturb.agent;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.DUP2;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.GETSTATIC;
import static org.objectweb.asm.Opcodes.INVOKEINTERFACE;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.MONITORENTER;
import static org.objectweb.asm.Opcodes.PUTFIELD;

import dev.flaky.perturb.Point;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;

/** Puts a hook before each use of what threads may share, and at each sleep and clock. */
final class ThreadSites extends Hooked {
  private static final int FIRST_ARRAY_STORE = 79;
  private static final int LAST_ARRAY_STORE = 86;

  /**
   * Before Java 11, a nested class reaches a private field through a method without a line of its
   * own. For each: its action, the field and the field's type.
   */
  private static final Map<String, String[]> ACCESSORS = new ConcurrentHashMap<>();

  private final String className;
  private final String name;
  private final boolean isRun;
  private final boolean inAThread;
  private boolean locksFirst;

  /** By its type, the field that this line read last. It is the likely receiver of a call. */
  private final Map<String, String> loaded = new HashMap<>();

  private String lastLoaded = "";
  private String lastCalled = "";
  private String capturedArray = "";

  ThreadSites(
      MethodVisitor next, String owner, String parent, int access, String name, String descriptor) {
    super(next, owner + '.' + name);
    this.className = owner;
    this.name = name;
    isRun = (access & ACC_STATIC) == 0 && name.equals("run") && descriptor.equals("()V");
    inAThread = "java/lang/Thread".equals(parent);
    locksFirst = (access & ACC_SYNCHRONIZED) != 0;
  }

  @Override
  public void visitCode() {
    super.visitCode();
    if (isRun) {
      super.visitVarInsn(ALOAD, 0);
      callHook("runs", "(Ljava/lang/Object;)V");
    }
  }

  @Override
  public void visitLineNumber(int number, Label start) {
    super.visitLineNumber(number, start);
    loaded.clear();
    lastLoaded = "";
    capturedArray = "";
  }

  @Override
  public void visitFieldInsn(int opcode, String owner, String field, String descriptor) {
    boolean reads = opcode == GETFIELD || opcode == GETSTATIC;
    if (field.startsWith("val$") && descriptor.startsWith("[")) {
      capturedArray = field.substring("val$".length());
    } else if (field.indexOf('$') < 0
        && !owner.startsWith("java/")
        && !(opcode == PUTFIELD && name.equals("<init>"))) {
      String subject = simpleName(owner) + '.' + field;
      String[] access = {reads ? Point.READ : Point.WRITE, subject, descriptor};
      if (name.startsWith("access$")) {
        ACCESSORS.put(className + '.' + name, access);
      } else {
        atField(access);
      }
    }
    super.visitFieldInsn(opcode, owner, field, descriptor);
  }

  private void atField(String[] access) {
    at(access[0], access[1]);
    if (access[0].equals(Point.READ)) {
      loaded.put(access[2], access[1]);
      lastLoaded = access[1];
    }
  }

  @Override
  public void visitInsn(int opcode) {
    boolean stores = opcode >= FIRST_ARRAY_STORE && opcode <= LAST_ARRAY_STORE;
    if (opcode == MONITORENTER) {
      at(Point.LOCK, lastLoaded.isEmpty() ? "a lock" : lastLoaded);
    } else if (stores && (name.startsWith("lambda$") || !capturedArray.isEmpty())) {
      // Such an array is how a task hands a result to the method that made it.
      at(Point.WRITE, capturedArray.isEmpty() ? "an array" : capturedArray);
    }
    super.visitInsn(opcode);
  }

  @Override
  public void visitMethodInsn(
      int opcode, String owner, String method, String descriptor, boolean isInterface) {
    boolean ofAThread = inAThread || owner.equals("java/lang/Thread");
    boolean sleeps = opcode == INVOKESTATIC && ofAThread && method.equals("sleep");
    boolean waits = method.equals("wait") && descriptor.equals("(J)V");
    if (waits || (sleeps && descriptor.equals("(J)V"))) {
      super.visitInsn(DUP2);
      callHook(waits ? "waits" : "sleeps", descriptor);
    } else if (sleeps && descriptor.equals("(Ljava/time/Duration;)V")) {
      super.visitInsn(DUP);
      callHook("sleeps", descriptor);
    } else if (method.equals("interrupt") && !lastCalled.equals("currentThread")) {
      at(Point.INTERRUPT, "a thread");
    } else if (owner.startsWith("java/")) {
      String action = Actions.ofTheJdk(owner + '.' + method + descriptor);
      if (!action.isEmpty()) {
        at(action, action.equals(Point.CLOCK) ? "the clock" : receiver(owner));
      }
    } else if (method.startsWith("access$")) {
      String[] access = ACCESSORS.get(owner.replace('/', '.') + '.' + method);
      if (access != null) {
        atField(access);
      }
    } else if (opcode == INVOKEINTERFACE && descriptor.endsWith(")V")) {
      // The listener may be a mock, whose fields we do not see.
      at(Point.CALL, simpleName(owner) + '.' + method);
    }
    super.visitMethodInsn(opcode, owner, method, descriptor, isInterface);
    lastCalled = method;
    if (waits || sleeps) {
      callHook("woke", "()V");
    }
  }

  private String receiver(String owner) {
    String type = simpleName(owner);
    String unnamed = ("AEIOU".indexOf(type.charAt(0)) < 0 ? "a " : "an ") + type;
    return loaded.getOrDefault('L' + owner + ';', unnamed);
  }

  /** Other threads wait for an initialiser, so none is held in one. */
  private void at(String action, String subject) {
    if (locksFirst) {
      locksFirst = false;
      at(Point.LOCK, "a lock");
    }
    if (!name.equals("<clinit>")) {
      super.visitLdcInsn(Point.number(action, site(), subject));
      callHook("at", "(I)V");
    }
  }

  private static String simpleName(String internalName) {
    return internalName.substring(internalName.lastIndexOf('/') + 1).replace('$', '.');
  }
}
