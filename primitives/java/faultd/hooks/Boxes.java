package faultd.hooks;

import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Turns the value on top of the stack into an Object, and back. */
final class Boxes {
  /** In the order of ASM's sorts. */
  private static final String[] NAMES = {
      "Void", "Boolean", "Character", "Byte", "Short", "Integer", "Float", "Long", "Double"};

  private Boxes() {}

  static Type of(Type type) {
    return isPrimitive(type) ? Type.getObjectType("java/lang/" + NAMES[type.getSort()]) : type;
  }

  static void box(MethodVisitor code, Type type) {
    if (isPrimitive(type)) {
      String descriptor = Type.getMethodDescriptor(of(type), type);
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC, of(type).getInternalName(), "valueOf", descriptor, false);
    }
  }

  static void unbox(MethodVisitor code, Type type) {
    if (type.getSort() == Type.VOID) {
      code.visitInsn(Opcodes.POP);
      return;
    }
    String box = of(type).getInternalName();
    code.visitTypeInsn(Opcodes.CHECKCAST, box);
    if (isPrimitive(type)) {
      String getter = type.getClassName() + "Value";
      code.visitMethodInsn(
          Opcodes.INVOKEVIRTUAL, box, getter, Type.getMethodDescriptor(type), false);
    }
  }

  private static boolean isPrimitive(Type type) {
    return type.getSort() < Type.ARRAY;
  }
}
