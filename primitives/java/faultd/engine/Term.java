package faultd.engine;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The time in which a fault acts. Whoever acts asks here, so it ends with no help from outside. */
public final class Term {
  private static final String THREAD_PREFIX = "faultd-";

  private final CountDownLatch over = new CountDownLatch(1);
  private volatile long deadline;
  private volatile boolean isOpen;

  /** The deadline is a value of {@link System#nanoTime}. */
  void open(long deadline) {
    this.deadline = deadline;
    isOpen = true;
  }

  /** Frees every thread that waits in {@link #sleep}. Allocates nothing. */
  void close() {
    isOpen = false;
    over.countDown();
  }

  /** Cheaper than {@link #isOn}, and true for a moment longer. */
  public boolean isOpen() {
    return isOpen;
  }

  public boolean isOn() {
    return isOpen && deadline - System.nanoTime() > 0;
  }

  /** Waits, but never past the end. An interrupt ends the wait, and stays set for the caller. */
  public void sleep(long nanos) {
    try {
      over.await(Math.min(nanos, deadline - System.nanoTime()), TimeUnit.NANOSECONDS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** For our own threads: a short wait that allocates nothing, and that no interrupt prevents. */
  public static void pause(long millis) {
    Thread.interrupted();
    LockSupport.parkNanos(millis * 1_000_000);
  }

  /** Starts a thread that no hook acts on, and that does not keep the JVM from exiting. */
  public static Thread spawn(String name, Runnable work) {
    Thread thread = new Thread(work, THREAD_PREFIX + name);
    thread.setDaemon(true);
    thread.start();
    return thread;
  }

  /** Whether this thread works for a fault, or loads one. */
  public static boolean isOurThread() {
    String name = Thread.currentThread().getName();
    return name.startsWith(THREAD_PREFIX) || "Attach Listener".equals(name);
  }
}
