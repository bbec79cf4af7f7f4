package faultd.hooks;

import java.util.List;
import org.objectweb.asm.Type;

/** One method that is rewritten. */
final class Site {
  final Row row;
  final ClassLoader loader;
  final String className;
  final String method;
  final String descriptor;

  /** The exceptions that it declares; null in a language that checks none. */
  final List<String> declared;

  /** What a call ends with in place of its own result; null if it is only delayed. */
  volatile Ending ending;

  /** Whether it turned out that it cannot end so. Its hook then stands aside. */
  volatile boolean isSkipped;

  /** Whether the JVM refused the rewritten class. */
  volatile boolean isRefused;

  Site(Row row, ClassLoader loader, String className, String method, String descriptor,
      List<String> declared) {
    this.row = row;
    this.loader = loader;
    this.className = className;
    this.method = method;
    this.descriptor = descriptor;
    this.declared = declared;
  }

  Type returnType() {
    return Type.getReturnType(descriptor);
  }

  boolean isIn(Class<?> type) {
    return loader == type.getClassLoader() && className.equals(type.getName());
  }

  boolean isSameAs(Site other) {
    return loader == other.loader && className.equals(other.className)
        && method.equals(other.method) && descriptor.equals(other.descriptor);
  }

  @Override
  public String toString() {
    return className + "." + MethodPattern.show(method, descriptor);
  }
}
