package faultd.pressure;

import faultd.engine.Access;
import faultd.engine.Refusal;
import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Fills the memory of direct buffers, and gives way as the application takes more. */
final class DirectMemory extends Filling {
  /** How long a thread that has found no room is given to take some. */
  private static final long YIELD_NANOS = 1_000_000_000;

  /** Deep enough to see past a sleep. */
  private static final int FRAMES = 8;

  private final Access access;
  private final Deque<ByteBuffer> buffers = new ArrayDeque<>();
  private BufferPoolMXBean pool;
  private Collectors collectors;

  // A buffer is otherwise freed only by a collection, which may never come.
  private Method cleanerOf;
  private Method clean;

  DirectMemory(Request request, Term term, Status status, Access access) {
    super(request, term, status);
    this.access = access;
  }

  @Override
  long readLimit() throws Refusal, ReflectiveOperationException {
    for (BufferPoolMXBean found : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
      if ("direct".equals(found.getName())) {
        pool = found;
      }
    }
    collectors = new Collectors(false);
    cleanerOf = access.open(Class.forName("java.nio.DirectByteBuffer").getMethod("cleaner"));
    clean = access.open(cleanerOf.getReturnType().getMethod("clean"));
    Class<?> vm = Access.internal("sun.misc.VM", "jdk.internal.misc.VM");
    return (Long) access.open(vm.getMethod("maxDirectMemory")).invoke(null);
  }

  @Override
  long readUsed() {
    return pool.getTotalCapacity();
  }

  @Override
  boolean take(int bytes) {
    // The JVM would sleep for half a second before it refused more.
    int size = (int) Math.min(bytes, limit - used);
    buffers.push(ByteBuffer.allocateDirect(size));
    held += size;
    return true;
  }

  @Override
  void maintain() throws ReflectiveOperationException {
    while (!allowsOom && !buffers.isEmpty() && readUsed() > target + MIB / 8) {
      held -= freeOne();
    }
    if (!allowsOom && collectors.haveRun() && isAThreadWaitingForRoom()) {
      release();
      held = 0;
      term.sleep(YIELD_NANOS);
    }
  }

  /** Such a thread has the heap collected, and then tries for half a second before it gives up. */
  private static boolean isAThreadWaitingForRoom() {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    for (ThreadInfo thread : threads.getThreadInfo(threads.getAllThreadIds(), FRAMES)) {
      if (thread != null && Arrays.toString(thread.getStackTrace()).contains("reserveMemory")) {
        return true;
      }
    }
    return false;
  }

  private int freeOne() throws ReflectiveOperationException {
    ByteBuffer buffer = buffers.pop();
    clean.invoke(cleanerOf.invoke(buffer));
    return buffer.capacity();
  }

  @Override
  void release() throws ReflectiveOperationException {
    while (!buffers.isEmpty()) {
      freeOne();
    }
  }
}
