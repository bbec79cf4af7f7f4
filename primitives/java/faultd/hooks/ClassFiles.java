package faultd.hooks;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;

/**
 * Reads class files of any version. ASM refuses those that are newer than itself, though nothing
 * that matters to a hook has changed, so it is shown an older number.
 */
final class ClassFiles {
  private static final int VERSION_AT = 6;

  private ClassFiles() {}

  static ClassReader reader(byte[] code) {
    byte[] older = code.clone();
    older[VERSION_AT] = 0;
    older[VERSION_AT + 1] = (byte) Math.min(Opcodes.V17, code[VERSION_AT + 1] & 0xff);
    return new ClassReader(older);
  }

  static void copyVersion(byte[] from, byte[] to) {
    System.arraycopy(from, VERSION_AT, to, VERSION_AT, 2);
  }

  /** The file of a class that may not be loaded yet; null if there is none. */
  static ClassReader find(String internalName, ClassLoader loader) throws IOException {
    ClassLoader source = loader == null ? ClassLoader.getSystemClassLoader() : loader;
    try (InputStream input = source.getResourceAsStream(internalName + ".class")) {
      if (input == null) {
        return null;
      }
      ByteArrayOutputStream code = new ByteArrayOutputStream();
      byte[] buffer = new byte[8192];
      for (int count = input.read(buffer); count > 0; count = input.read(buffer)) {
        code.write(buffer, 0, count);
      }
      return reader(code.toByteArray());
    }
  }
}
