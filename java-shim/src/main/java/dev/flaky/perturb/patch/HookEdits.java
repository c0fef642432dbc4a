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

    Consumer<MethodVisitor> paths = Insert.call(Unordered.class, "paths");
    patch.atReturns("sun/nio/fs/UnixDirectoryStream", "iterator\\(L.*", paths);
    patch.atReturns("sun/nio/fs/WindowsDirectoryStream", "iterator\\(.*", paths);
  }

  /** Two parts need this class. */
  static void addFiles(JdkPatch patch) {
    Consumer<MethodVisitor> names = Insert.call(Unordered.class, "fileNames");
    patch.editMethods(
        "java/io/File",
        ".*",
        (next, name, type) -> Insert.atCalls(next, "java/io/FileSystem.list", code -> {}, names));
    patch.atStart("java/io/File", "lastModified\\(.*", Insert.call(Clock.class, "outside"));
  }

  static void addDefaults(JdkPatch patch) {
    patch.atReturns(
        "java/util/TimeZone", "getDefaultRef\\(.*", Insert.call(Environment.class, "zone"));
    patch.atReturns(
        "java/util/Locale", "getDefault\\(.*", Insert.call(Environment.class, "locale"));
    patch.atReturns(
        "java/nio/charset/Charset",
        "defaultCharset\\(.*",
        Insert.call(Environment.class, "charset"));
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
}
