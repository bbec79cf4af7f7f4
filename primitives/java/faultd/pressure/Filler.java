package faultd.pressure;

import java.util.function.IntUnaryOperator;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Makes classes that are there only to take room. They are unloaded when this loader is dropped.
 */
final class Filler extends ClassLoader implements Opcodes {
  /** The most code that a method may have, less its return. */
  private static final int MAX_CODE = 65_000;

  /** The compilers leave a method of over 8,000 bytes alone, and are slow on a long one. */
  private static final int CALLS = 200;

  private int count;

  Filler() {
    super(null);
  }

  /** Defines a class that takes about so many bytes of metaspace. */
  void defineBulky(int bytes) {
    ClassWriter type = begin(null);
    for (int left = bytes; left > 0; left -= MAX_CODE) {
      MethodVisitor method = type.visitMethod(ACC_STATIC, "filler" + left, "()V", null, null);
      for (int index = Math.min(left, MAX_CODE); index > 0; index--) {
        method.visitInsn(NOP);
      }
      end(method, RETURN);
    }
    define(type);
  }

  /**
   * Makes a function of little bytecode that compiles to much machine code: each of its calls takes
   * three bytes, and is inlined. So the code cache fills long before metaspace does.
   */
  IntUnaryOperator defineExpanding() throws ReflectiveOperationException {
    ClassWriter type = begin(new String[] {"java/util/function/IntUnaryOperator"});
    MethodVisitor constructor = type.visitMethod(ACC_PUBLIC, "<init>", "()V", null, null);
    constructor.visitVarInsn(ALOAD, 0);
    constructor.visitMethodInsn(INVOKESPECIAL, "java/lang/Object", "<init>", "()V", false);
    end(constructor, RETURN);

    MethodVisitor step = type.visitMethod(ACC_STATIC, "step", "(I)I", null, null);
    step.visitVarInsn(ILOAD, 0);
    // Each division becomes several checks and a way out, and costs five bytes here.
    for (int index = 0; index < 5; index++) {
      step.visitVarInsn(ILOAD, 0);
      step.visitInsn(ICONST_1);
      step.visitInsn(IOR);
      step.visitInsn(IDIV);
    }
    step.visitVarInsn(ILOAD, 0);
    step.visitInsn(IADD);
    end(step, IRETURN);

    MethodVisitor apply = type.visitMethod(ACC_PUBLIC, "applyAsInt", "(I)I", null, null);
    apply.visitVarInsn(ILOAD, 1);
    for (int index = 0; index < CALLS; index++) {
      apply.visitMethodInsn(INVOKESTATIC, name(), "step", "(I)I", false);
    }
    end(apply, IRETURN);
    return (IntUnaryOperator) define(type).getConstructor().newInstance();
  }

  private String name() {
    return "faultd/Filler" + count;
  }

  private ClassWriter begin(String[] interfaces) {
    count++;
    ClassWriter type = new ClassWriter(ClassWriter.COMPUTE_MAXS);
    type.visit(V1_8, ACC_PUBLIC | ACC_FINAL, name(), null, "java/lang/Object", interfaces);
    return type;
  }

  private static void end(MethodVisitor method, int returnOpcode) {
    method.visitInsn(returnOpcode);
    method.visitMaxs(0, 0);
  }

  private Class<?> define(ClassWriter type) {
    byte[] code = type.toByteArray();
    return defineClass(null, code, 0, code.length);
  }
}
