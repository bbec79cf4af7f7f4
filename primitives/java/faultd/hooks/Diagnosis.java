package faultd.hooks;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.objectweb.asm.Type;

/** Says why nothing was rewritten, and what to ask for instead. */
final class Diagnosis {
  private static final String LOAD_LATER =
      "give allow-unloaded if the application loads it only later";

  private Diagnosis() {}

  /** The first of the rows' own types that is loaded; null if none is. */
  static Class<?> firstLoaded(List<Row> rows, Class<?>[] loaded) {
    for (Class<?> type : loaded) {
      for (Row row : rows) {
        if (row.types.contains(type.getName())) {
          return type;
        }
      }
    }
    return null;
  }

  static String ofLibrary(String library, List<Row> rows, Class<?>[] loaded) {
    Class<?> found = firstLoaded(rows, loaded);
    if (found != null) {
      return "the JVM has " + found.getName() + ", but no class with a method that faultd knows "
          + "for " + library + "; use jvm-method, or " + LOAD_LATER;
    }
    String example = rows.get(0).types.get(0);
    return "the JVM has loaded no class of " + library + ", such as " + example + "; " + LOAD_LATER
        + NearNames.suggest(example, names(loaded), "nothing has a near name");
  }

  static String ofMethod(Row row, Class<?>[] loaded) {
    String className = row.types.get(0);
    Class<?> type = firstLoaded(Arrays.asList(row), loaded);
    if (type == null) {
      return "the JVM has loaded no class " + className
          + NearNames.suggest(className, names(loaded), "give its full name, or " + LOAD_LATER);
    }
    List<String> methods = new ArrayList<>();
    for (Method method : methodsOf(type)) {
      String descriptor = Type.getMethodDescriptor(method);
      String shown = MethodPattern.show(method.getName(), descriptor);
      if (!row.names(method.getName(), descriptor)) {
        methods.add(shown);
      } else if (method.getDeclaringClass() != type) {
        return className + " inherits " + shown + " from " + method.getDeclaringClass().getName()
            + "; name that class, which also hits its other subclasses";
      } else if (Modifier.isAbstract(method.getModifiers())) {
        String remedy = row.hasSubtypes ? "no class that is loaded implements it; " + LOAD_LATER
                                        : "give subclasses, to hook what implements it";
        return className + "." + shown + " is abstract; " + remedy;
      }
    }
    String wanted = row.methods.get(0).name;
    return className + " has no such method as " + wanted
        + NearNames.suggest(wanted, methods, "check its name");
  }

  /** Its own first, and then those that it inherits. */
  private static List<Method> methodsOf(Class<?> type) {
    List<Method> methods = new ArrayList<>();
    try {
      for (Class<?> level = type; level != null; level = level.getSuperclass()) {
        methods.addAll(Arrays.asList(level.getDeclaredMethods()));
      }
      methods.addAll(Arrays.asList(type.getMethods()));
    } catch (LinkageError ignored) {
      // A method names a type that is absent. Those that were found still help.
    }
    return methods;
  }

  private static List<String> names(Class<?>[] loaded) {
    List<String> names = new ArrayList<>();
    for (Class<?> type : loaded) {
      if (!type.isArray() && !Rewriter.isForbidden(type.getName())) {
        names.add(type.getName());
      }
    }
    return names;
  }
}
