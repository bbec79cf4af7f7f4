package faultd.hooks;

import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Adds the calls of the hook to one method: at its start, at each return, and in a handler for all
 * that it throws.
 *
 * <p>No local variable is added and the method's own frames are kept, because to compute frames
 * would load the application's classes.
 */
final class HookedMethod extends MethodVisitor implements Opcodes {
  private static final String HOOK = Hooks.HOOK_CLASS.replace('.', '/');
  private static final String OBJECT = "java/lang/Object";
  private static final String ENTER = "(Ljava/lang/Object;[Ljava/lang/Object;II)Ljava/lang/Object;";
  private static final String LEAVE = "(Ljava/lang/Object;II)Ljava/lang/Object;";

  /** The receiver, the array twice, an index and a long. */
  private static final int EXTRA_STACK = 6;

  /** Where the hook's answer becomes the method's result, or sees that. */
  enum Result { UNTOUCHED, AT_START, AT_END }

  private final Site site;
  private final Result result;
  private final boolean isStatic;
  private final boolean hasFrames;
  private final int faultNumber;
  private final int siteNumber;
  private final Label start = new Label();

  HookedMethod(MethodVisitor next, Site site, Result result, boolean isStatic, boolean hasFrames,
      int faultNumber, int siteNumber) {
    super(ASM9, next);
    this.site = site;
    this.result = result;
    this.isStatic = isStatic;
    this.hasFrames = hasFrames;
    this.faultNumber = faultNumber;
    this.siteNumber = siteNumber;
  }

  @Override
  public void visitCode() {
    mv.visitCode();
    mv.visitLabel(start);
    if (isStatic) {
      mv.visitInsn(ACONST_NULL);
    } else {
      mv.visitVarInsn(ALOAD, 0);
    }
    pushArguments();
    callHook("enter", ENTER);
    if (result == Result.AT_START) {
      returnUnlessPassed();
    }
    mv.visitInsn(POP);
  }

  private void pushArguments() {
    if (!site.row.remembers && site.row.conditions.isEmpty()) {
      mv.visitInsn(ACONST_NULL);
      return;
    }
    Type[] types = Type.getArgumentTypes(site.descriptor);
    mv.visitIntInsn(SIPUSH, types.length);
    mv.visitTypeInsn(ANEWARRAY, OBJECT);
    int slot = isStatic ? 0 : 1;
    for (int index = 0; index < types.length; index++) {
      mv.visitInsn(DUP);
      mv.visitIntInsn(SIPUSH, index);
      mv.visitVarInsn(types[index].getOpcode(ILOAD), slot);
      Boxes.box(mv, types[index]);
      mv.visitInsn(AASTORE);
      slot += types[index].getSize();
    }
  }

  private void returnUnlessPassed() {
    Label passed = new Label();
    mv.visitInsn(DUP);
    mv.visitFieldInsn(GETSTATIC, HOOK, "PASS", "Ljava/lang/Object;");
    mv.visitJumpInsn(IF_ACMPEQ, passed);
    Boxes.unbox(mv, site.returnType());
    mv.visitInsn(site.returnType().getOpcode(IRETURN));
    mv.visitLabel(passed);
    if (hasFrames) {
      // The locals are still the first frame's, which the method's own next frame builds on.
      mv.visitFrame(F_SAME1, 0, null, 1, new Object[] {OBJECT});
    }
  }

  @Override
  public void visitInsn(int opcode) {
    if (opcode >= IRETURN && opcode <= RETURN) {
      leave(result == Result.AT_END && opcode != RETURN);
    }
    mv.visitInsn(opcode);
  }

  private void leave(boolean passesResult) {
    if (passesResult) {
      Boxes.box(mv, site.returnType());
      callHook("leave", LEAVE);
      Boxes.unbox(mv, site.returnType());
    } else {
      mv.visitInsn(ACONST_NULL);
      callHook("leave", LEAVE);
      mv.visitInsn(POP);
    }
  }

  @Override
  public void visitMaxs(int maxStack, int maxLocals) {
    Label handler = new Label();
    mv.visitLabel(handler);
    // Last in the table, so that the method's own handlers come first.
    mv.visitTryCatchBlock(start, handler, handler, null);
    if (hasFrames) {
      mv.visitFrame(F_FULL, 0, new Object[0], 1, new Object[] {"java/lang/Throwable"});
    }
    mv.visitIntInsn(SIPUSH, faultNumber);
    mv.visitMethodInsn(INVOKESTATIC, HOOK, "unwind", "(I)V", false);
    mv.visitInsn(ATHROW);
    mv.visitMaxs(maxStack + EXTRA_STACK, maxLocals);
  }

  private void callHook(String name, String descriptor) {
    mv.visitIntInsn(SIPUSH, faultNumber);
    mv.visitIntInsn(SIPUSH, siteNumber);
    mv.visitMethodInsn(INVOKESTATIC, HOOK, name, descriptor, false);
  }
}
