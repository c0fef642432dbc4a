package dev.flaky.perturb.agent;

import static org.objectweb.asm.Opcodes.ASM9;

import dev.flaky.perturb.Point;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Rewrites the classes that come from folders, which are the project's and not its libraries'. */
public final class Agent implements ClassFileTransformer {
  public static void premain(String options, Instrumentation instrumentation) {
    instrumentation.addTransformer(new Agent());
  }

  static boolean seesTheHooks(ClassLoader loader) {
    return loader == Agent.class.getClassLoader();
  }

  static boolean isOfTheProject(ProtectionDomain domain) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    return source != null
        && source.getLocation() != null
        && source.getLocation().getPath().endsWith("/");
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (!seesTheHooks(loader) || !isOfTheProject(domain)) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    String className = name.replace('/', '.');
    Point.addProjectClass(className);
    reader.accept(
        new ClassVisitor(ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String type, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, method, type, signature, thrown);
            return new ThreadSites(next, className, reader.getSuperName(), access, method, type);
          }
        },
        0);
    return writer.toByteArray();
  }
}
