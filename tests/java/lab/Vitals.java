package lab;

import java.io.IOException;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the JVM says of itself, and orders that need memory. */
final class Vitals {
  private static final int MIB = 1 << 20;
  private static final List<Object> KEPT = new ArrayList<>();

  private Vitals() {}

  /** What survives a collection. */
  static long heap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }

  static long direct() {
    return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)
        .stream()
        .filter(pool -> "direct".equals(pool.getName()))
        .mapToLong(BufferPoolMXBean::getTotalCapacity)
        .sum();
  }

  static long pool(String nameStart) {
    long bytes = 0;
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      bytes += pool.getName().startsWith(nameStart) ? pool.getUsage().getUsed() : 0;
    }
    return bytes;
  }

  static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans()
        .stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  /** Keeps so many MiB of heap, until the next such order. */
  static String keepHeap(String size) {
    KEPT.clear();
    List<byte[]> blocks = new ArrayList<>();
    for (int block = 0; block < Integer.parseInt(size) * 64; block++) {
      blocks.add(new byte[MIB / 64]);
    }
    KEPT.add(blocks);
    return "ok";
  }

  /** Needs about so many MiB of metaspace for a moment. */
  static String useClasses(String size) throws ReflectiveOperationException, IOException {
    URL[] folder = {Vitals.class.getProtectionDomain().getCodeSource().getLocation()};
    List<Class<?>> classes = new ArrayList<>();
    for (int count = 0; count < 200 * Integer.parseInt(size); count++) {
      try (URLClassLoader loader = new URLClassLoader(folder, null)) {
        classes.add(loader.loadClass("lab.Vitals"));
      }
    }
    return "ok";
  }

  static String keepDirect(String size) {
    KEPT.add(ByteBuffer.allocateDirect(Integer.parseInt(size) * MIB));
    return "ok";
  }

  /** How often a class has been rewritten. For Java 8, which hides nothing. */
  static Object redefinitions(String className) throws ReflectiveOperationException {
    Field count = Class.class.getDeclaredField("classRedefinedCount");
    count.setAccessible(true);
    return count.get(Class.forName(className));
  }

  /** The index of the instruction that has called this. For Java 9 and later. */
  static Object callersPosition() throws ReflectiveOperationException {
    Class<?> walker = Class.forName("java.lang.StackWalker");
    Function<Stream<?>, Object> caller = frames -> frames.skip(1).findFirst().orElse(null);
    Object frame = walker.getMethod("walk", Function.class)
                       .invoke(walker.getMethod("getInstance").invoke(null), caller);
    return Class.forName("java.lang.StackWalker$StackFrame")
        .getMethod("getByteCodeIndex")
        .invoke(frame);
  }
}
