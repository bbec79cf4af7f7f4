package faultd.pressure;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.util.ArrayList;
import java.util.List;

/** The memory pools whose names start alike, taken as one. */
final class Pools {
  private final List<MemoryPoolMXBean> pools = new ArrayList<>();

  Pools(String nameStart) {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getName().startsWith(nameStart)) {
        pools.add(pool);
      }
    }
  }

  /** 0 or less if there is none. */
  long limit() {
    long bytes = 0;
    for (MemoryPoolMXBean pool : pools) {
      bytes += pool.getUsage().getMax();
    }
    return bytes;
  }

  long used() {
    long bytes = 0;
    for (MemoryPoolMXBean pool : pools) {
      bytes += pool.getUsage().getUsed();
    }
    return bytes;
  }

  /** What is in use, and what lies unusable between. The limit applies to this. */
  long committed() {
    long bytes = 0;
    for (MemoryPoolMXBean pool : pools) {
      bytes += pool.getUsage().getCommitted();
    }
    return bytes;
  }
}
