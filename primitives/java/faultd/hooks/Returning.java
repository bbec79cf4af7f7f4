package faultd.hooks;

import faultd.engine.Refusal;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.objectweb.asm.Type;

/** A value that a method returns, read from text by the method's type. */
final class Returning implements Ending {
  private final Object value;

  Returning(String text, Type type) throws Refusal {
    try {
      value = parse(text, type);
    } catch (NumberFormatException wrong) {
      throw wrong(text, type, "a number that fits that type");
    }
  }

  @Override
  public Object end() {
    return value;
  }

  private static Object parse(String text, Type type) throws Refusal {
    if (type.getSort() == Type.VOID) {
      if (!"void".equals(text) && !"null".equals(text)) {
        throw wrong(text, type, "void");
      }
      return null;
    }
    if ("null".equals(text) && type.getSort() >= Type.ARRAY) {
      return null;
    }
    switch (Boxes.of(type).getClassName()) {
      case "java.lang.Boolean":
        if (!"true".equals(text) && !"false".equals(text)) {
          throw wrong(text, type, "true or false");
        }
        return Boolean.valueOf(text);
      case "java.lang.Character":
        if (unquoted(text).length() != 1) {
          throw wrong(text, type, "one character");
        }
        return unquoted(text).charAt(0);
      case "java.lang.Byte":
        return Byte.valueOf(text);
      case "java.lang.Short":
        return Short.valueOf(text);
      case "java.lang.Integer":
        return Integer.valueOf(text);
      case "java.lang.Long":
        return Long.valueOf(text);
      case "java.lang.Float":
        return Float.valueOf(text);
      case "java.lang.Double":
        return Double.valueOf(text);
      case "java.math.BigInteger":
        return new BigInteger(text);
      case "java.math.BigDecimal":
        return new BigDecimal(text);
      case "java.lang.String":
      case "java.lang.CharSequence":
        return unquoted(text);
      default:
        // Also Object, which is mostly a type parameter that the caller casts.
        throw wrong(text, type, "null");
    }
  }

  private static String unquoted(String text) {
    boolean isQuoted = text.length() >= 2 && text.startsWith("\"") && text.endsWith("\"");
    return isQuoted ? text.substring(1, text.length() - 1) : text;
  }

  private static Refusal wrong(String text, Type type, String remedy) {
    return new Refusal(
        "returns " + type.getClassName() + ", which " + text + " is not; give " + remedy);
  }
}
