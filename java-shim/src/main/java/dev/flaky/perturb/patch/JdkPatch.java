package dev.flaky.perturb.patch;

import static org.objectweb.asm.Opcodes.ASM9;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Edits to classes of the JDK. A class or a method that this JDK lacks is passed over. */
final class JdkPatch {
  /** Wraps the visitor that writes a method. */
  interface MethodEdit {
    MethodVisitor wrap(MethodVisitor next, String name, String descriptor);
  }

  private final Map<String, List<UnaryOperator<ClassVisitor>>> edits = new TreeMap<>();

  void editClass(String className, UnaryOperator<ClassVisitor> edit) {
    edits.computeIfAbsent(className, name -> new ArrayList<>()).add(edit);
  }

  /** Edits each method whose name and descriptor, joined, match the regular expression. */
  void editMethods(String className, String methods, MethodEdit edit) {
    editClass(
        className,
        writer ->
            new ClassVisitor(ASM9, writer) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String descriptor, String signature, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
                return (name + descriptor).matches(methods)
                    ? edit.wrap(next, name, descriptor)
                    : next;
              }
            });
  }

  void atStart(String className, String methods, Consumer<MethodVisitor> code) {
    editMethods(className, methods, (next, name, type) -> Insert.atStart(next, code));
  }

  void atReturns(String className, String methods, Consumer<MethodVisitor> code) {
    editMethods(className, methods, (next, name, type) -> Insert.atReturns(next, code));
  }

  void writeTo(Path folder) throws IOException {
    for (Map.Entry<String, List<UnaryOperator<ClassVisitor>>> entry : edits.entrySet()) {
      String resource = entry.getKey() + ".class";
      try (InputStream original = ClassLoader.getSystemResourceAsStream(resource)) {
        if (original != null) {
          Path file = folder.resolve(resource);
          Files.createDirectories(file.getParent());
          Files.write(file, edited(new ClassReader(original), entry.getValue()));
        }
      }
    }
  }

  private static byte[] edited(ClassReader reader, List<UnaryOperator<ClassVisitor>> edits) {
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    ClassVisitor chain = writer;
    for (UnaryOperator<ClassVisitor> edit : edits) {
      chain = edit.apply(chain);
    }
    reader.accept(chain, 0);
    return writer.toByteArray();
  }
}
