package dev.flaky.perturb.agent;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.objectweb.asm.Opcodes.ASM9;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/**
 * Records which lines of some classes run. Its option is a folder, in which {@code classes} names
 * them. It adds to {@code hits} there: {@code started}; {@code has} with a class and the lines of
 * one method; {@code ran} with a class and a line; {@code missed} with a class that got no hooks.
 */
public final class LineHits implements ClassFileTransformer {
  private static final Set<String> SEEN = ConcurrentHashMap.newKeySet();

  /** A stream, as a channel would be closed by an interrupt that a test left behind. */
  private static OutputStream hits;

  private final Set<String> classes;

  private LineHits(Set<String> classes) {
    this.classes = classes;
  }

  public static void premain(String folder, Instrumentation instrumentation) throws IOException {
    Set<String> classes = new HashSet<>(Files.readAllLines(Paths.get(folder, "classes"), UTF_8));
    hits = new FileOutputStream(Paths.get(folder, "hits").toFile(), true);
    write("started");
    instrumentation.addTransformer(new LineHits(classes));
  }

  public static void hit(String classAndLine) {
    if (!SEEN.contains(classAndLine) && SEEN.add(classAndLine)) {
      write("ran\t" + classAndLine);
    }
  }

  static synchronized void write(String line) {
    try {
      hits.write((line + '\n').getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    String className = name == null ? "" : name.replace('/', '.');
    if (!classes.contains(className)) {
      return null;
    }
    try {
      // Another loader may not see this class, or may have a copy of its own.
      if (Class.forName(LineHits.class.getName(), false, loader) == LineHits.class) {
        return withHooks(className, bytes);
      }
    } catch (ClassNotFoundException | RuntimeException unchanged) {
      // The class then runs as it is.
    }
    write("missed\t" + className);
    return null;
  }

  private static byte[] withHooks(String className, byte[] bytes) {
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String type, String signature, String[] thrown) {
            return new LineSites(
                super.visitMethod(access, method, type, signature, thrown), className);
          }
        },
        0);
    return writer.toByteArray();
  }
}
