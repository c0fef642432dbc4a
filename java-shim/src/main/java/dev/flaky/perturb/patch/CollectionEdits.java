package dev.flaky.perturb.patch;

import static org.objectweb.asm.Opcodes.ALOAD;
import static org.objectweb.asm.Opcodes.DUP;
import static org.objectweb.asm.Opcodes.F_SAME1;
import static org.objectweb.asm.Opcodes.GETFIELD;
import static org.objectweb.asm.Opcodes.IFNULL;
import static org.objectweb.asm.Opcodes.INVOKEVIRTUAL;
import static org.objectweb.asm.Opcodes.IRETURN;
import static org.objectweb.asm.Opcodes.LCONST_1;
import static org.objectweb.asm.Opcodes.POP;
import static org.objectweb.asm.Opcodes.POP2;

import dev.flaky.perturb.Unordered;
import dev.flaky.perturb.Walk;
import java.util.function.Consumer;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;

/** Makes every way of passing over an unordered collection ask for a {@link Walk} first. */
final class CollectionEdits {
  private static final String WALK = Type.getInternalName(Walk.class);
  private static final String IMMUTABLE = "java/util/ImmutableCollections";
  private static final String CONCURRENT = "java/util/concurrent/ConcurrentHashMap";

  private static final String VIEW_PASSES =
      "(iterator|spliterator|toArray)\\(\\).*|toArray\\(\\[.*|forEach\\(.*/Consumer;\\)V";
  private static final String FOR_EACH = "forEach\\(Ljava/util/function/BiConsumer;\\)V";

  private CollectionEdits() {}

  static void addTo(JdkPatch patch) {
    for (String name : new String[] {"HashMap", "IdentityHashMap", "WeakHashMap"}) {
      String map = "java/util/" + name;
      addMap(patch, map, FOR_EACH + "|replaceAll\\(.*");
      addView(patch, map + "$KeySet", "this$0", map, Walk.KEYS);
      addView(patch, map + "$Values", "this$0", map, Walk.VALUES);
      addView(patch, map + "$EntrySet", "this$0", map, Walk.ITEMS);
    }
    addView(patch, "java/util/HashSet", "map", "java/util/HashMap", Walk.KEYS);

    addMap(patch, CONCURRENT, FOR_EACH + "|(keys|elements|toString)\\(\\).*");
    addView(patch, CONCURRENT + "$KeySetView", "map", CONCURRENT, Walk.KEYS);
    addView(patch, CONCURRENT + "$ValuesView", "map", CONCURRENT, Walk.VALUES);
    addView(patch, CONCURRENT + "$EntrySetView", "map", CONCURRENT, Walk.ITEMS);

    addMap(patch, IMMUTABLE + "$MapN", FOR_EACH);
    addView(patch, IMMUTABLE + "$MapN$1", "this$0", IMMUTABLE + "$MapN", Walk.ITEMS);
    for (String set : new String[] {"$Set12", "$Set2", "$SetN"}) {
      patch.editClass(IMMUTABLE + set, next -> new MakeReorderable(next, false));
      divert(patch, IMMUTABLE + set, VIEW_PASSES, code -> {}, Walk.ITEMS);
    }
    fixSalt(patch);
  }

  private static void addMap(JdkPatch patch, String map, String passes) {
    patch.editClass(map, next -> new MakeReorderable(next, true));
    divert(patch, map, passes, code -> {}, Walk.ITEMS);
  }

  private static void addView(JdkPatch patch, String view, String field, String map, int part) {
    divert(
        patch,
        view,
        VIEW_PASSES,
        code -> code.visitFieldInsn(GETFIELD, view, field, 'L' + map + ';'),
        part);
  }

  /** {@code Set.of} and {@code Map.of} take their order from the clock, which no seed repeats. */
  private static void fixSalt(JdkPatch patch) {
    Consumer<MethodVisitor> constant =
        code -> {
          code.visitInsn(POP2);
          code.visitInsn(LCONST_1);
        };
    patch.editMethods(
        IMMUTABLE,
        "<clinit>.*",
        (next, name, type) ->
            Insert.atCalls(next, "java/lang/System.nanoTime", code -> {}, constant));
  }

  /** Starts each method with: {@code walk = walk(collection); if (walk != null) return walk.m()} */
  private static void divert(
      JdkPatch patch,
      String className,
      String methods,
      Consumer<MethodVisitor> toCollection,
      int part) {
    patch.editMethods(
        className,
        methods,
        (next, name, descriptor) ->
            Insert.atStart(
                next,
                code -> {
                  Label original = new Label();
                  code.visitVarInsn(ALOAD, 0);
                  toCollection.accept(code);
                  code.visitLdcInsn(part);
                  Insert.call(Unordered.class, "walk").accept(code);
                  code.visitInsn(DUP);
                  code.visitJumpInsn(IFNULL, original);
                  handOver(code, name, descriptor);
                  code.visitLabel(original);
                  code.visitFrame(F_SAME1, 0, null, 1, new Object[] {WALK});
                  code.visitInsn(POP);
                }));
  }

  private static void handOver(MethodVisitor code, String name, String descriptor) {
    String called = descriptor;
    if (name.equals("spliterator")) {
      code.visitVarInsn(ALOAD, 0);
      called = descriptor.replace("()", "(Ljava/util/Collection;)");
    } else if (Type.getArgumentCount(descriptor) == 1) {
      code.visitVarInsn(ALOAD, 1);
    }
    code.visitMethodInsn(INVOKEVIRTUAL, WALK, name, called, false);
    code.visitInsn(Type.getReturnType(descriptor).getOpcode(IRETURN));
  }
}
