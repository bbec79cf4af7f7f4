package faultd.hooks;

import org.objectweb.asm.Type;

/**
 * Methods, as in {@code total}, {@code get*}, {@code total(int,String)} or
 * {@code execute(String,...)}. A parameter's type may have its package or not.
 */
final class MethodPattern {
  private static final String ANY_MORE = "...";

  final String name;
  private final String[] parameters;

  MethodPattern(String text) {
    int open = text.indexOf('(');
    String list = open < 0 ? ANY_MORE : text.substring(open + 1, text.length() - 1);
    name = open < 0 ? text : text.substring(0, open);
    parameters = list.isEmpty() ? new String[0] : list.split(",");
  }

  boolean matches(String method, String descriptor) {
    if (!matchesName(method)) {
      return false;
    }
    Type[] types = Type.getArgumentTypes(descriptor);
    for (int index = 0; index < parameters.length; index++) {
      if (ANY_MORE.equals(parameters[index])) {
        return true;
      }
      if (index == types.length || !isNamed(types[index], parameters[index])) {
        return false;
      }
    }
    return types.length == parameters.length;
  }

  boolean matchesEveryOverloadOf(String method) {
    return matchesName(method) && parameters.length == 1 && ANY_MORE.equals(parameters[0]);
  }

  private boolean matchesName(String method) {
    if (!name.endsWith("*")) {
      return name.equals(method);
    }
    return !method.startsWith("<") && method.startsWith(name.substring(0, name.length() - 1));
  }

  private static boolean isNamed(Type type, String name) {
    String full = "." + type.getClassName().replace('$', '.');
    return full.endsWith("." + name.replace('$', '.').replace(ANY_MORE, "[]"));
  }

  /** How people write a method, in a form that this class reads. */
  static String show(String method, String descriptor) {
    Type[] types = Type.getArgumentTypes(descriptor);
    String[] names = new String[types.length];
    for (int index = 0; index < types.length; index++) {
      names[index] = NearNames.lastPart(types[index].getClassName());
    }
    return method + "(" + String.join(",", names) + ")";
  }
}
