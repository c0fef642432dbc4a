package dev.flaky.perturb.patch;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.CHECKCAST;

import dev.flaky.perturb.Clock;
import dev.flaky.perturb.Environment;
import dev.flaky.perturb.Unordered;
import java.util.function.Consumer;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** The edits that are one call to a hook. */
final class HookEdits {
  private HookEdits() {}

  /** Only the methods that the others call, so that nothing is reordered twice. */
  static void addListings(JdkPatch patch) {
    String lists = "get(Declared)?(Fields|Methods|Constructors|Annotations)|getDeclaredClasses";
    reorderReflected(patch, "java/lang/Class", lists);
    reorderReflected(patch, "java/lang/reflect/Field", "getDeclaredAnnotations");
    reorderReflected(patch, "java/lang/reflect/Executable", "getDeclaredAnnotations");

    Consumer<MethodVisitor> names = Insert.call(Unordered.class, "fileNames");
    patch.editMethods(
        "java/io/File",
        ".*",
        (next, name, type) -> Insert.atCalls(next, "java/io/FileSystem.list", code -> {}, names));
    Consumer<MethodVisitor> paths = Insert.call(Unordered.class, "paths");
    filterResult(patch, "sun/nio/fs/UnixDirectoryStream", "iterator\\(L.*", paths);
    filterResult(patch, "sun/nio/fs/WindowsDirectoryStream", "iterator\\(.*", paths);
  }

  static void addDefaults(JdkPatch patch) {
    filterResult(
        patch, "java/util/TimeZone", "getDefaultRef\\(.*", Insert.call(Environment.class, "zone"));
    filterResult(
        patch, "java/util/Locale", "getDefault\\(.*", Insert.call(Environment.class, "locale"));
    filterResult(
        patch,
        "java/nio/charset/Charset",
        "defaultCharset\\(.*",
        Insert.call(Environment.class, "charset"));
  }

  static void addClocks(JdkPatch patch) {
    String[] readers = {
      "java/time/Clock",
      "java/time/Clock$SystemClock",
      "java/util/Date",
      "java/util/GregorianCalendar",
      "sun/util/locale/provider/CalendarProviderImpl"
    };
    for (String reader : readers) {
      filterCalls(patch, reader, "java/lang/System.currentTimeMillis", "millis");
      filterCalls(patch, reader, "jdk/internal/misc/VM.getNanoTimeAdjustment", "nanos");
    }
  }

  private static void reorderReflected(JdkPatch patch, String className, String names) {
    patch.editMethods(
        className,
        "(" + names + ")\\(\\).*",
        (next, name, descriptor) ->
            Insert.atReturns(
                next,
                code -> {
                  code.visitVarInsn(ALOAD, 0);
                  Insert.call(Unordered.class, "reflected").accept(code);
                  code.visitTypeInsn(CHECKCAST, Type.getReturnType(descriptor).getInternalName());
                }));
  }

  private static void filterCalls(JdkPatch patch, String className, String callee, String hook) {
    Consumer<MethodVisitor> shift = Insert.call(Clock.class, hook);
    patch.editMethods(
        className, ".*", (next, name, type) -> Insert.atCalls(next, callee, code -> {}, shift));
  }

  private static void filterResult(
      JdkPatch patch, String className, String methods, Consumer<MethodVisitor> hook) {
    patch.editMethods(className, methods, (next, name, type) -> Insert.atReturns(next, hook));
  }
}
