package faultd.hooks;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Rewrites the classes that the rows cover: those that are loaded, and each as it is loaded. */
final class Rewriter implements ClassFileTransformer {
  /** What a hook itself runs on, so that a hook there would call itself. */
  private static final String[] FORBIDDEN = {"java.lang.", "java.util.concurrent.atomic.",
      "java.util.concurrent.locks.", "jdk.internal.misc.", "jdk.internal.reflect.",
      "jdk.internal.vm.", "sun.instrument.", "sun.misc.", "sun.reflect.", "faultd."};

  private final List<Row> rows;
  private final Sites sites;
  private final Action action;
  private final int faultNumber;

  Rewriter(List<Row> rows, Sites sites, Action action, int faultNumber) {
    this.rows = rows;
    this.sites = sites;
    this.action = action;
    this.faultNumber = faultNumber;
  }

  static boolean isForbidden(String className) {
    for (String prefix : FORBIDDEN) {
      if (className.startsWith(prefix)) {
        return true;
      }
    }
    return false;
  }

  private static boolean isAnEngine(ClassLoader loader) {
    return loader != null && loader.getClass().getName().startsWith("faultd.");
  }

  /** Whether a class that is loaded has anything to rewrite. */
  boolean wants(Class<?> type) {
    if (type.isArray() || isForbidden(type.getName()) || isAnEngine(type.getClassLoader())) {
      return false;
    }
    Set<String> ancestors = hasSubtypes(rows) ? Ancestors.of(type) : Collections.emptySet();
    for (Row row : rows) {
      if (row.covers(type.getName(), ancestors) && row.mayBeIn(type)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public byte[] transform(
      ClassLoader loader, String name, Class<?> loaded, ProtectionDomain domain, byte[] code) {
    if (name == null || isAnEngine(loader)) {
      return null;
    }
    String className = name.replace('/', '.');
    if (isForbidden(className) || !(hasSubtypes(rows) || isNamed(className))) {
      return null;
    }
    List<Row> covering = Collections.emptyList();
    try {
      ClassReader reader = ClassFiles.reader(code);
      covering = covering(reader, loader, loaded);
      return covering.isEmpty() ? null : rewrite(reader, code, loader, covering);
    } catch (IOException | RuntimeException | LinkageError cause) {
      if (!covering.isEmpty() || isNamed(className)) {
        sites.refuse(className, loader, cause);
      }
      return null;
    }
  }

  private byte[] rewrite(ClassReader reader, byte[] code, ClassLoader loader, List<Row> covering) {
    ClassWriter writer = new ClassWriter(reader, 0);
    HookedClass hooked = new HookedClass(writer, covering, loader, sites, action, faultNumber);
    reader.accept(hooked, 0);
    if (!hooked.isChanged()) {
      return null;
    }
    byte[] rewritten = writer.toByteArray();
    ClassFiles.copyVersion(code, rewritten);
    return rewritten;
  }

  private List<Row> covering(ClassReader reader, ClassLoader loader, Class<?> loaded)
      throws IOException {
    List<Row> candidates = withAMethodIn(reader);
    Set<String> ancestors = Collections.emptySet();
    if (hasSubtypes(candidates)) {
      ancestors = loaded == null ? Ancestors.of(reader, loader) : Ancestors.of(loaded);
    }
    List<Row> covering = new ArrayList<>();
    for (Row row : candidates) {
      if (row.covers(reader.getClassName().replace('/', '.'), ancestors)) {
        covering.add(row);
      }
    }
    return covering;
  }

  /** Most classes have no such method, and then their parents need not be read. */
  private List<Row> withAMethodIn(ClassReader reader) {
    List<Row> found = new ArrayList<>();
    ClassVisitor search = new ClassVisitor(Opcodes.ASM9) {
      @Override
      public MethodVisitor visitMethod(
          int access, String name, String descriptor, String signature, String[] exceptions) {
        for (Row row : rows) {
          if (!found.contains(row) && row.names(name, descriptor)) {
            found.add(row);
          }
        }
        return null;
      }
    };
    reader.accept(search, ClassReader.SKIP_CODE | ClassReader.SKIP_DEBUG);
    return found;
  }

  private boolean isNamed(String className) {
    for (Row row : rows) {
      if (row.types.contains(className)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasSubtypes(List<Row> some) {
    for (Row row : some) {
      if (row.hasSubtypes) {
        return true;
      }
    }
    return false;
  }
}
