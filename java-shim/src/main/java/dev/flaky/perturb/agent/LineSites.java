package dev.flaky.perturb.agent;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Puts a call of {@link LineHits#hit} on each line. */
final class LineSites extends AtEachLine {
  private final String className;
  private final StringBuilder lines = new StringBuilder();

  LineSites(MethodVisitor next, String className) {
    super(next);
    this.className = className;
  }

  @Override
  void addHook(int line) {
    lines.append('\t').append(line);
    callWith(className + '\t' + line, Type.getInternalName(LineHits.class), "hit");
  }

  @Override
  public void visitEnd() {
    LineHits.write("has\t" + className + lines);
    super.visitEnd();
  }
}
