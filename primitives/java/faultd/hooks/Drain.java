package faultd.hooks;

import faultd.engine.Status;
import faultd.engine.Term;
import faultd.matching.Expression;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Borrows every connection of each pool that a matching call shows it, until the end. */
final class Drain {
  private static final int MAX_POOLS = 64;
  private static final int MAX_CONNECTIONS = 10_000;
  private static final long TICK_MILLIS = 20;

  private final Term term;
  private final Status status;
  private final Expression size;
  private final AtomicLong held = new AtomicLong();

  private final Set<Object> pools = Collections.newSetFromMap(new IdentityHashMap<>());
  private final Queue<AutoCloseable> connections = new ConcurrentLinkedQueue<>();
  private final List<Thread> borrowers = new ArrayList<>();

  Drain(Term term, Status status, Expression size) {
    this.term = term;
    this.status = status;
    this.size = size;
  }

  long held() {
    return held.get();
  }

  synchronized void exhaust(Object pool) {
    if (!term.isOn() || pools.size() == MAX_POOLS || !pools.add(pool)) {
      return;
    }
    try {
      borrowers.add(Term.spawn("drain", () -> drain(pool)));
    } catch (OutOfMemoryError noThread) {
      // This is the application's thread, which must not pay for it.
      status.fail(noThread);
    }
  }

  /**
   * Only a pool with a limit is drained. Anything else may wrap one, or would use up the database's
   * connections and harm its other clients.
   */
  boolean isPool(Object source) {
    int count = sizeOf(source);
    return count > 0 && count <= MAX_CONNECTIONS;
  }

  private int sizeOf(Object source) {
    Object most = size.read(source, null, null);
    return most instanceof Integer ? (Integer) most : 0;
  }

  private void drain(Object pool) {
    try {
      Method borrow = pool.getClass().getMethod("getConnection");
      int left = sizeOf(pool);
      while (left > 0 && term.isOn()) {
        if (tryToBorrow(borrow, pool)) {
          left--;
        } else {
          Term.pause(TICK_MILLIS);
        }
      }
    } catch (NoSuchMethodException | RuntimeException | Error cause) {
      status.fail(cause);
    }
  }

  private boolean tryToBorrow(Method borrow, Object pool) {
    try {
      connections.add((AutoCloseable) borrow.invoke(pool));
      held.incrementAndGet();
      return true;
    } catch (ReflectiveOperationException noneIsFree) {
      return false;
    }
  }

  /** Returns once every connection is back. */
  void restore() throws InterruptedException {
    // First, because a borrower that is connecting to a stalled database cannot be interrupted.
    giveBack();
    List<Thread> started;
    synchronized (this) {
      started = new ArrayList<>(borrowers);
    }
    for (Thread borrower : started) {
      borrower.interrupt();
    }
    for (Thread borrower : started) {
      borrower.join();
      giveBack();
    }
  }

  private void giveBack() {
    while (!connections.isEmpty()) {
      try {
        connections.remove().close();
      } catch (Exception ignored) {
        // The pool has dropped it by itself, and the others must still go back.
      }
    }
  }
}
