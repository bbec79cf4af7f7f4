package faultd.pressure;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Tells when the JVM has collected. */
final class Collectors {
  private static final String YOUNG = ".*(Young|Minor|Scavenge|ParNew|Copy).*";

  private final List<GarbageCollectorMXBean> watched = new ArrayList<>();
  private long count;

  Collectors(boolean watchesYoung) {
    for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
      if (watchesYoung || !collector.getName().matches(YOUNG)) {
        watched.add(collector);
      }
    }
  }

  /** Since it was last asked. */
  boolean haveRun() {
    long before = count;
    count = 0;
    for (GarbageCollectorMXBean collector : watched) {
      count += collector.getCollectionCount();
    }
    return count != before;
  }
}
