package dev.flaky.perturb.patch;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.LLOAD;

import dev.flaky.perturb.Threads;
import java.util.function.Consumer;
import org.objectweb.asm.MethodVisitor;

/** Tells {@link Threads} of work that changes hands, and of waits with a limit. */
final class ThreadEdits {
  private static final String THREAD = "java/lang/Thread";
  private static final String POOL = "java/util/concurrent/ThreadPoolExecutor";
  private static final String FORK_JOIN_TASK = "java/util/concurrent/ForkJoinTask";
  private static final String TIMER_THREAD = "java/util/TimerThread";
  private static final String LOCK_SUPPORT = "java/util/concurrent/locks/LockSupport";

  private ThreadEdits() {}

  /** Every library's scheduler comes down to one of these. */
  static void addHandOvers(JdkPatch patch) {
    patch.atStart(THREAD, "start\\(.*", with(ALOAD, 0, "handsOver"));
    patch.atStart("java/lang/VirtualThread", "start\\(L.*", with(ALOAD, 0, "handsOver"));
    patch.atStart(THREAD, "run\\(\\)V|runWith\\(.*", with(ALOAD, 0, "takesUp"));

    patch.atStart(POOL, "execute\\(.*", with(ALOAD, 1, "handsOver"));
    String scheduled = "java/util/concurrent/ScheduledThreadPoolExecutor";
    patch.atStart(scheduled, "delayedExecute\\(.*", with(ALOAD, 1, "handsOver"));
    // Before it counts as active. The task is the method's second local variable.
    beforeCalls(patch, POOL, "runWorker", POOL + "$Worker.lock", with(ALOAD, 3, "takesUp"));

    patch.atReturns(FORK_JOIN_TASK, "<init>.*", with(ALOAD, 0, "handsOver"));
    patch.atStart(FORK_JOIN_TASK, "doExec\\(.*", with(ALOAD, 0, "takesUp"));

    patch.atStart("java/util/Timer", "sched\\(.*", with(ALOAD, 1, "handsOver"));
    Consumer<MethodVisitor> task = code -> code.visitInsn(DUP);
    Consumer<MethodVisitor> takeUp = task.andThen(Insert.call(Threads.class, "takesUp"));
    beforeCalls(patch, TIMER_THREAD, "mainLoop", "java/util/TimerTask.run", takeUp);
  }

  static void addWaits(JdkPatch patch) {
    Consumer<MethodVisitor> woke = Insert.call(Threads.class, "woke");
    patch.atStart(LOCK_SUPPORT, "parkNanos\\(J.*", with(LLOAD, 0, "waitsNanos"));
    patch.atStart(LOCK_SUPPORT, "parkNanos\\(L.*", with(LLOAD, 1, "waitsNanos"));
    patch.atStart(LOCK_SUPPORT, "parkUntil\\(L.*", with(LLOAD, 1, "waitsUntil"));
    patch.atReturns(LOCK_SUPPORT, "park(Nanos|Until).*", woke);
    patch.atStart(THREAD, "join\\(J\\)V", with(LLOAD, 1, "waitsMillis"));
    patch.atReturns(THREAD, "join\\(J\\)V", woke);

    String unit = "java/util/concurrent/TimeUnit";
    Consumer<MethodVisitor> self = code -> code.visitVarInsn(ALOAD, 0);
    patch.atStart(unit, "sleep\\(J\\)V", self.andThen(with(LLOAD, 1, "sleeps")));
    patch.atReturns(unit, "sleep\\(J\\)V", woke);
    patch.atReturns("java/lang/AssertionError", "<init>.*", with(ALOAD, 0, "assertionFails"));
  }

  private static Consumer<MethodVisitor> with(int load, int variable, String hook) {
    Consumer<MethodVisitor> argument = code -> code.visitVarInsn(load, variable);
    return argument.andThen(Insert.call(Threads.class, hook));
  }

  private static void beforeCalls(
      JdkPatch patch,
      String className,
      String method,
      String callee,
      Consumer<MethodVisitor> call) {
    patch.editMethods(
        className,
        method + "\\(.*",
        (next, name, type) -> Insert.atCalls(next, callee, call, code -> {}));
  }
}
