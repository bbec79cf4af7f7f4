package faultd.engine;

import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Member;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Map;
import java.util.Set;

/**
 * Reaches what is private, on Java 8 and with modules. A package is opened to this engine alone,
 * so the application gains nothing by it.
 */
public final class Access {
  private static final boolean HAS_MODULES =
      !System.getProperty("java.specification.version").startsWith("1.");

  public final Instrumentation instrumentation;
  private final Map<String, byte[]> files;

  Access(Instrumentation instrumentation, Map<String, byte[]> files) {
    this.instrumentation = instrumentation;
    this.files = files;
  }

  public <T extends AccessibleObject & Member> T open(T member)
      throws ReflectiveOperationException {
    openPackageOf(member.getDeclaringClass());
    member.setAccessible(true);
    return member;
  }

  /** Puts one of the engine's classes into java.lang, unless an earlier fault has. */
  public void defineInJavaLang(String name) throws ReflectiveOperationException {
    if (findInJdk(name) != null) {
      return;
    }
    byte[] code = files.get(name.replace('.', '/') + ".class");
    if (HAS_MODULES) {
      openPackageOf(Object.class);
      Object lookup =
          MethodHandles.class.getMethod("privateLookupIn", Class.class, MethodHandles.Lookup.class)
              .invoke(null, Object.class, MethodHandles.lookup());
      MethodHandles.Lookup.class.getMethod("defineClass", byte[].class).invoke(lookup, code);
      return;
    }
    Field unsafe = open(Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe"));
    unsafe.getType()
        .getMethod("defineClass", String.class, byte[].class, int.class, int.class,
            ClassLoader.class, ProtectionDomain.class)
        .invoke(unsafe.get(null), name, code, 0, code.length, null, null);
  }

  /** One of the JDK's own classes, which Java 9 moved. */
  public static Class<?> internal(String before9, String since9) throws ClassNotFoundException {
    return Class.forName(HAS_MODULES ? since9 : before9);
  }

  private static Class<?> findInJdk(String name) {
    try {
      return Class.forName(name, false, null);
    } catch (ClassNotFoundException absent) {
      return null;
    }
  }

  private void openPackageOf(Class<?> type) throws ReflectiveOperationException {
    if (!HAS_MODULES) {
      return;
    }
    Object module = Class.class.getMethod("getModule").invoke(type);
    Object ours = Class.class.getMethod("getModule").invoke(Access.class);
    Object name = Class.class.getMethod("getPackageName").invoke(type);
    Set<?> none = Collections.emptySet();
    Map<?, ?> nothing = Collections.emptyMap();
    Map<?, ?> opens = Collections.singletonMap(name, Collections.singleton(ours));
    Instrumentation.class
        .getMethod("redefineModule", module.getClass(), Set.class, Map.class, Map.class, Set.class,
            Map.class)
        .invoke(instrumentation, module, none, nothing, opens, none, nothing);
  }
}
