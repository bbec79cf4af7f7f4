package faultd.hooks;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;

/** The names of all that a class extends or implements. */
final class Ancestors {
  private Ancestors() {}

  static Set<String> of(Class<?> type) {
    Set<String> names = new HashSet<>();
    add(type, names);
    return names;
  }

  private static void add(Class<?> type, Set<String> names) {
    if (type == null || !names.add(type.getName())) {
      return;
    }
    add(type.getSuperclass(), names);
    for (Class<?> implemented : type.getInterfaces()) {
      add(implemented, names);
    }
  }

  /**
   * For a class that is being loaded. Its parents are read as files, because a class that a
   * transformer loads is not shown to that transformer.
   */
  static Set<String> of(ClassReader type, ClassLoader loader) throws IOException {
    Set<String> names = new HashSet<>();
    add(type, loader, names);
    return names;
  }

  private static void add(ClassReader type, ClassLoader loader, Set<String> names)
      throws IOException {
    List<String> parents = new ArrayList<>(Arrays.asList(type.getInterfaces()));
    if (type.getSuperName() != null) {
      parents.add(type.getSuperName());
    }
    for (String parent : parents) {
      boolean isNew = names.add(parent.replace('/', '.'));
      ClassReader file = isNew ? ClassFiles.find(parent, loader) : null;
      if (file != null) {
        add(file, loader, names);
      }
    }
  }
}
