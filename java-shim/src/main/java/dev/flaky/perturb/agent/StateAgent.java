package dev.flaky.perturb.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.objectweb.asm.Opcodes.ACC_BRIDGE;
import static org.objectweb.asm.Opcodes.ACC_PUBLIC;
import static org.objectweb.asm.Opcodes.ACC_STATIC;
import static org.objectweb.asm.Opcodes.ASM9;
import static org.objectweb.asm.Opcodes.IASTORE;
import static org.objectweb.asm.Opcodes.INVOKESTATIC;
import static org.objectweb.asm.Opcodes.PUTFIELD;
import static org.objectweb.asm.Opcodes.PUTSTATIC;
import static org.objectweb.asm.Opcodes.SASTORE;

import dev.flaky.database.Databases;
import java.io.File;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;

/** Hooks the JDBC drivers and, to find the line that writes some state, the project's classes. */
public final class StateAgent implements ClassFileTransformer {
  private static final Set<String> OWN_CLASSES = ConcurrentHashMap.newKeySet();
  private static Instrumentation instrumentation;

  private final Set<File> drivers = new HashSet<>();
  private final boolean atWrites;

  private StateAgent(List<String> jars, boolean atWrites) {
    jars.forEach(jar -> drivers.addAll(Arrays.asList(new File(jar), resolved(new File(jar)))));
    this.atWrites = atWrites;
  }

  /** The runner says later what to hook, as an agent's options cannot hold every path. */
  public static void premain(String options, Instrumentation given) {
    instrumentation = given;
  }

  public static void start(List<String> driverJars, boolean atWrites) {
    instrumentation.addTransformer(new StateAgent(driverJars, atWrites));
  }

  /** The frames of the project's classes, innermost first, with semicolons between. */
  public static String ownFrames(Throwable stack) {
    StringJoiner frames = new StringJoiner(";");
    for (StackTraceElement frame : stack.getStackTrace()) {
      if (OWN_CLASSES.contains(frame.getClassName()) && frame.getLineNumber() > 0) {
        frames.add(
            frame.getClassName() + '.' + frame.getMethodName() + ':' + frame.getLineNumber());
      }
    }
    return frames.toString();
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
    if (!Agent.seesTheHooks(loader) || name == null || name.startsWith("dev/flaky/")) {
      return null;
    }
    if (name.equals("org/testcontainers/containers/JdbcDatabaseContainer")) {
      Databases.noteContainers();
    }
    boolean isOwn = Agent.isOfTheProject(domain);
    if (isOwn && !name.contains("$MockitoMock") && !name.contains("$$")) {
      OWN_CLASSES.add(name.replace('/', '.'));
    }
    if (isOwn
        ? !atWrites
        : !isOfADriver(domain) || !DriverSites.mayBeIn(new String(bytes, ISO_8859_1))) {
      return null;
    }
    ClassReader reader = new ClassReader(bytes);
    ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
    reader.accept(
        new ClassVisitor(ASM9, writer) {
          @Override
          public MethodVisitor visitMethod(
              int access, String method, String type, String signature, String[] thrown) {
            MethodVisitor next = super.visitMethod(access, method, type, signature, thrown);
            boolean isOfTheApi = (access & (ACC_PUBLIC | ACC_STATIC | ACC_BRIDGE)) == ACC_PUBLIC;
            return isOwn
                ? new WriteSites(next)
                : isOfTheApi ? new DriverSites(next, method, type) : next;
          }
        },
        0);
    return writer.toByteArray();
  }

  private boolean isOfADriver(ProtectionDomain domain) {
    CodeSource source = domain == null ? null : domain.getCodeSource();
    if (drivers.isEmpty() || source == null || source.getLocation() == null) {
      return false;
    }
    try {
      return drivers.contains(new File(source.getLocation().toURI()));
    } catch (URISyntaxException | IllegalArgumentException noFile) {
      return false;
    }
  }

  private static File resolved(File file) {
    try {
      return file.getCanonicalFile();
    } catch (IOException unreadable) {
      return file;
    }
  }

  /** Asks after each instruction that may have changed something. */
  private static final class WriteSites extends MethodVisitor {
    WriteSites(MethodVisitor next) {
      super(ASM9, next);
    }

    @Override
    public void visitMethodInsn(
        int opcode, String owner, String name, String type, boolean isOfAnInterface) {
      super.visitMethodInsn(opcode, owner, name, type, isOfAnInterface);
      ask();
    }

    @Override
    public void visitFieldInsn(int opcode, String owner, String name, String type) {
      super.visitFieldInsn(opcode, owner, name, type);
      if (opcode == PUTFIELD || opcode == PUTSTATIC) {
        ask();
      }
    }

    @Override
    public void visitInsn(int opcode) {
      super.visitInsn(opcode);
      if (opcode >= IASTORE && opcode <= SASTORE) {
        ask();
      }
    }

    private void ask() {
      mv.visitMethodInsn(INVOKESTATIC, "dev/flaky/runner/Prover", "mayHaveWritten", "()V", false);
    }
  }
}
