package dev.flaky.perturb.patch;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.ICONST_0;
import static org.objectweb.asm.Opcodes.ICONST_1;

import dev.flaky.perturb.Sharing;
import java.util.Locale;
import java.util.function.Consumer;
import org.objectweb.asm.MethodVisitor;

/** Tells {@link Sharing} of the JDK's settings, files and ports that are used. */
final class SharingEdits {
  private static final String SYSTEM = "java/lang/System";
  private static final String FILES = "java/nio/file/Files";
  private static final String PATH = "\\(Ljava/nio/file/Path;.*";

  private SharingEdits() {}

  static void addSettings(JdkPatch patch) {
    patch.atStart(SYSTEM, "getProperty\\(.*", with(0, false, "property"));
    patch.atStart(SYSTEM, "(set|clear)Property\\(.*", with(0, true, "property"));
    for (String stream : new String[] {"In", "Out", "Err"}) {
      String subject = "stream:" + stream.toLowerCase(Locale.ROOT);
      patch.atStart(SYSTEM, "set" + stream + "\\(.*", asks(subject, true));
    }
    patch.atStart("java/util/Locale", "getDefault\\(.*", asks("default:locale", false));
    patch.atStart("java/util/Locale", "setDefault\\(.*", asks("default:locale", true));
    patch.atStart("java/util/TimeZone", "getDefaultRef\\(.*", asks("default:timezone", false));
    patch.atStart("java/util/TimeZone", "setDefault\\(.*", asks("default:timezone", true));
  }

  static void addFiles(JdkPatch patch) {
    String opens = "<init>\\(Ljava/io/File;";
    patch.atStart("java/io/FileInputStream", opens + "\\)V", with(1, false, "file"));
    patch.atStart("java/io/FileOutputStream", opens + "Z\\)V", with(1, true, "file"));
    patch.atStart(
        "java/io/RandomAccessFile", opens + "Ljava/lang/String;\\)V", with(1, true, "file"));
    String file = "java/io/File";
    patch.atStart(file, "(exists|isFile|length|list|listFiles)\\(.*", with(0, false, "file"));
    patch.atStart(file, "(delete|createNewFile|mkdir|renameTo)\\(.*", with(0, true, "file"));

    String reads = "(newInputStream|newDirectoryStream|exists|notExists|isRegularFile|size)";
    patch.atStart(FILES, reads + PATH, with(0, false, "file"));
    String writes = "(newOutputStream|delete|deleteIfExists|createDirectory|move)";
    patch.atStart(FILES, writes + PATH, with(0, true, "file"));
    patch.atStart(FILES, "(copy|move)\\([^;]+;Ljava/nio/file/Path;.*", with(1, true, "file"));
    Consumer<MethodVisitor> withOptions =
        load(0).andThen(load(1)).andThen(Insert.call(Sharing.class, "opens"));
    String options = "\\(Ljava/nio/file/Path;Ljava/util/Set;.*";
    patch.atStart(FILES, "newByteChannel" + options, withOptions);
    patch.atStart("java/nio/channels/FileChannel", "open" + options, withOptions);
  }

  static void addPorts(JdkPatch patch) {
    Consumer<MethodVisitor> binds = load(1).andThen(Insert.call(Sharing.class, "binds"));
    String bind = "bind\\(Ljava/net/SocketAddress;I\\).*";
    patch.atStart("java/net/ServerSocket", bind, binds);
    patch.atStart("sun/nio/ch/ServerSocketChannelImpl", bind, binds);
  }

  private static Consumer<MethodVisitor> asks(String subject, boolean writes) {
    Consumer<MethodVisitor> name = code -> code.visitLdcInsn(subject);
    return name.andThen(call(writes, "asks"));
  }

  private static Consumer<MethodVisitor> with(int variable, boolean writes, String hook) {
    return load(variable).andThen(call(writes, hook));
  }

  private static Consumer<MethodVisitor> load(int variable) {
    return code -> code.visitVarInsn(ALOAD, variable);
  }

  private static Consumer<MethodVisitor> call(boolean writes, String hook) {
    Consumer<MethodVisitor> flag = code -> code.visitInsn(writes ? ICONST_1 : ICONST_0);
    return flag.andThen(Insert.call(Sharing.class, hook));
  }
}
