package faultd;

import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileInputStream;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.HashMap;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * What the JVM loads at an attach: a class loader for one fault's engine, dropped with the fault.
 *
 * <p>A JVM keeps the first copy of this class until it restarts, whichever release attaches later.
 * So it must never change; a new one takes a new number.
 */
public final class Boot1 extends ClassLoader {
  private final Map<String, byte[]> files;

  private Boot1(Map<String, byte[]> files) {
    // With no parent, the application's own copy of ASM is never used.
    super(null);
    this.files = files;
  }

  /** The engine's jar lies beside the channel, and is named after it. */
  public static void agentmain(String channel, Instrumentation instrumentation)
      throws IOException, ReflectiveOperationException {
    Map<String, byte[]> files = unpack(channel + ".jar");
    new Boot1(files)
        .loadClass("faultd.engine.Engine")
        .getMethod("start", String.class, Instrumentation.class, Map.class)
        .invoke(null, channel, instrumentation, files);
  }

  /** Reads it all at once, because the file is removed as soon as the attach returns. */
  private static Map<String, byte[]> unpack(String jar) throws IOException {
    Map<String, byte[]> files = new HashMap<>();
    byte[] buffer = new byte[8192];
    try (ZipInputStream zip =
             new ZipInputStream(new BufferedInputStream(new FileInputStream(jar)))) {
      for (ZipEntry entry = zip.getNextEntry(); entry != null; entry = zip.getNextEntry()) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        for (int count = zip.read(buffer); count > 0; count = zip.read(buffer)) {
          content.write(buffer, 0, count);
        }
        files.put(entry.getName(), content.toByteArray());
      }
    }
    return files;
  }

  @Override
  protected Class<?> findClass(String name) throws ClassNotFoundException {
    byte[] code = files.get(name.replace('.', '/') + ".class");
    if (code == null) {
      throw new ClassNotFoundException(name);
    }
    return defineClass(name, code, 0, code.length);
  }
}
