package dev.flaky.perturb.patch;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.DUP2;

import dev.flaky.perturb.Clock;
import dev.flaky.perturb.Collector;
import dev.flaky.perturb.Sockets;
import java.util.function.Consumer;
import org.objectweb.asm.MethodVisitor;

/** Hooks the JDK's clocks, sockets and weak maps. */
final class InputEdits {
  private static final String[] CLOCK_READERS = {
    "java/net/HttpCookie",
    "java/time/Clock",
    "java/time/Clock$SystemClock",
    "java/time/Clock$SystemInstantSource",
    "java/util/Date",
    "java/util/GregorianCalendar",
    "java/util/JapaneseImperialCalendar",
    "java/util/logging/LogRecord",
    "java/util/zip/ZipOutputStream",
    "sun/util/locale/provider/CalendarProviderImpl"
  };

  private static final String[] TAKE_A_DEADLINE = {
    "java/util/Timer",
    "java/util/concurrent/locks/AbstractQueuedSynchronizer$ConditionObject",
    "java/util/concurrent/locks/AbstractQueuedLongSynchronizer$ConditionObject"
  };

  private static final String[] SOCKET_WRITERS = {
    "java/net/Socket$SocketOutputStream",
    "java/net/SocketOutputStream",
    "sun/nio/ch/SocketChannelImpl"
  };

  private InputEdits() {}

  static void addClocks(JdkPatch patch) {
    Consumer<MethodVisitor> nothing = code -> {};
    Consumer<MethodVisitor> keepSecond = code -> code.visitInsn(DUP2);
    for (String reader : CLOCK_READERS) {
      // From Java 9 on that one is in another module, and reads an Instant.
      if (!reader.contains("logging") || System.getProperty("java.version").startsWith("1.")) {
        filter(patch, reader, "java/lang/System.currentTimeMillis", nothing, "millis");
        filter(patch, reader, "jdk/internal/misc/VM.getNanoTimeAdjustment", keepSecond, "nanos");
      }
    }
    for (String waiter : TAKE_A_DEADLINE) {
      filter(patch, waiter, "java/util/Date.getTime", nothing, "real");
    }
    Consumer<MethodVisitor> outside = Insert.call(Clock.class, "outside");
    patch.atStart("java/nio/file/attribute/FileTime", "(to|compareTo).*", outside);
    patch.atStart("java/lang/ProcessBuilder", "start\\(\\).*", outside);
    patch.atStart(
        "java/lang/Runtime", "load(Library)?0\\(.*", Insert.call(Clock.class, "loadsNativeCode"));
    Consumer<MethodVisitor> certificate = Insert.call(Clock.class, "certificate");
    patch.atStart("sun/security/x509/CertificateValidity", "valid\\(L.*", certificate);
  }

  static void addSockets(JdkPatch patch) {
    String withAnAddress = "\\(Ljava/net/SocketAddress;I\\).*";
    patch.atStart("java/net/ServerSocket", "bind" + withAnAddress, withArgument(1, "binds"));
    patch.atStart(
        "sun/nio/ch/ServerSocketChannelImpl", "bind" + withAnAddress, withArgument(1, "binds"));
    patch.atReturns("java/net/ServerSocket", "bind" + withAnAddress, withArgument(0, "listens"));
    patch.atReturns(
        "sun/nio/ch/ServerSocketChannelImpl", "bind" + withAnAddress, withArgument(0, "listens"));
    for (String writer : SOCKET_WRITERS) {
      patch.atStart(
          writer, "(write|blockingWriteFully)\\(.*", Insert.call(Sockets.class, "writes"));
    }
    patch.atStart("java/net/Socket", "connect" + withAnAddress, withArgument(1, "connects"));
    patch.atStart(
        "sun/nio/ch/SocketChannelImpl",
        "(connect|blockingConnect)\\(Ljava/net/SocketAddress;.*",
        withArgument(1, "connects"));
    patch.atStart(
        "java/net/InetAddress", "getAllByName\\(Ljava/lang/String;.*", withArgument(0, "looksUp"));
  }

  static void addWeakMaps(JdkPatch patch) {
    patch.atStart(
        "java/util/WeakHashMap$Entry", "<init>.*", Insert.call(Collector.class, "refersWeakly"));
  }

  private static Consumer<MethodVisitor> withArgument(int variable, String hook) {
    Consumer<MethodVisitor> argument = code -> code.visitVarInsn(ALOAD, variable);
    return argument.andThen(Insert.call(Sockets.class, hook));
  }

  private static void filter(
      JdkPatch patch, String owner, String callee, Consumer<MethodVisitor> before, String hook) {
    Consumer<MethodVisitor> after = Insert.call(Clock.class, hook);
    patch.editMethods(
        owner, ".*", (next, name, type) -> Insert.atCalls(next, callee, before, after));
  }
}
