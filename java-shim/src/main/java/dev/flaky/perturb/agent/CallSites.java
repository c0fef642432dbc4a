package dev.flaky.perturb.agent;

import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ACC_SYNCHRONIZED;
import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.MONITORENTER;

import java.util.regex.Pattern;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Puts a hook at each sleep, lock, timed wait, hand-off, clock and source of randomness. */
final class CallSites extends ClassVisitor {
  private static final String CALLS = Type.getInternalName(Calls.class);
  private static final String TEXT = "Ljava/lang/String;";

  private static final Pattern START =
      Pattern.compile(
          ".*Thread\\.start\\(\\)V|java/util/.*\\.(execute|submit|schedule\\w*|\\w+Async)\\(.*");
  private static final Pattern LOCK =
      Pattern.compile("java/util/concurrent/locks/.*\\.(lock|lockInterruptibly)\\(.*");
  private static final Pattern WAIT =
      Pattern.compile(
          "java/util/concurrent/.*\\.(await\\w*|get|poll|try\\w+)\\(.*TimeUnit;\\).*"
              + "|.*\\.(join|wait)\\(JI?\\)V");
  private static final Pattern SLEEP = Pattern.compile("java/lang/Thread\\.sleep\\(.*");
  private static final Pattern CLOCK =
      Pattern.compile(
          "java/lang/System\\.(currentTimeMillis|nanoTime)\\(.*|java/time/\\w+\\.now\\(\\).*"
              + "|java/util/Date\\.<init>\\(\\)V");
  private static final Pattern RANDOM =
      Pattern.compile(
          "java/util/concurrent/ThreadLocalRandom\\.current\\(.*|java/util/UUID\\.randomUUID\\(.*"
              + "|java/(security/SecureRandom|util/SplittableRandom)\\.<init>\\(\\)V"
              + "|java/util/Collections\\.shuffle\\(Ljava/util/List;\\)V");

  private String className;

  CallSites(ClassVisitor next) {
    super(ASM9, next);
  }

  @Override
  public void visit(
      int version, int access, String name, String signature, String parent, String[] interfaces) {
    className = name.replace('/', '.');
    super.visit(version, access, name, signature, parent, interfaces);
  }

  @Override
  public MethodVisitor visitMethod(
      int access, String name, String descriptor, String signature, String[] exceptions) {
    MethodVisitor next = super.visitMethod(access, name, descriptor, signature, exceptions);
    boolean isRun = (access & ACC_STATIC) == 0 && name.equals("run") && descriptor.equals("()V");
    return new Hooked(next, className + '.' + name, isRun, (access & ACC_SYNCHRONIZED) != 0);
  }

  private static final class Hooked extends MethodVisitor {
    private final String method;
    private final boolean isRun;
    private final boolean isSynchronized;
    private int line;

    Hooked(MethodVisitor next, String method, boolean isRun, boolean isSynchronized) {
      super(ASM9, next);
      this.method = method;
      this.isRun = isRun;
      this.isSynchronized = isSynchronized;
    }

    @Override
    public void visitCode() {
      super.visitCode();
      if (isRun) {
        super.visitVarInsn(ALOAD, 0);
        super.visitMethodInsn(INVOKESTATIC, CALLS, "runs", "(Ljava/lang/Object;)V", false);
      }
      if (isSynchronized) {
        at("lock");
      }
    }

    @Override
    public void visitLineNumber(int number, Label start) {
      line = number;
      super.visitLineNumber(number, start);
    }

    @Override
    public void visitInsn(int opcode) {
      if (opcode == MONITORENTER) {
        at("lock");
      }
      super.visitInsn(opcode);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String descriptor, boolean isInterface) {
      String call = owner + '.' + name + descriptor;
      switch (call) {
        case "java/lang/Thread.sleep(J)V":
          withSite("sleep", "J", "V");
          return;
        case "java/util/concurrent/TimeUnit.sleep(J)V":
          withSite("sleep", "Ljava/util/concurrent/TimeUnit;J", "V");
          return;
        case "java/lang/Math.random()D":
          withSite("random", "", "D");
          return;
        case "java/util/Random.<init>()V":
          withSite("seed", "", "J");
          super.visitMethodInsn(opcode, owner, name, "(J)V", isInterface);
          return;
        default:
          break;
      }
      boolean ofTheJdk = owner.startsWith("java/") || owner.endsWith("Thread");
      if (ofTheJdk) {
        atIf(call, LOCK, "lock");
        atIf(call, WAIT, "wait");
        atIf(call, SLEEP, "sleep");
        atIf(call, CLOCK, "clock");
        atIf(call, RANDOM, "random");
      }
      super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
      if (ofTheJdk) {
        atIf(call, START, "start");
      }
    }

    private void atIf(String call, Pattern pattern, String what) {
      if (pattern.matcher(call).matches()) {
        at(what);
      }
    }

    private void at(String what) {
      super.visitLdcInsn(what);
      withSite("at", TEXT, "V");
    }

    private void withSite(String hook, String parameters, String result) {
      super.visitLdcInsn(method + ':' + line);
      super.visitMethodInsn(
          INVOKESTATIC, CALLS, hook, '(' + parameters + TEXT + ')' + result, false);
    }
  }
}
