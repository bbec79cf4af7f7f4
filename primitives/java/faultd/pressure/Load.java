package faultd.pressure;

import faultd.engine.Access;
import faultd.engine.Effect;
import faultd.engine.Refusal;
import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;
import java.io.IOException;
import java.lang.ref.WeakReference;

/** A fault that uses something up. It has a thread of its own, which also lets go at the end. */
public abstract class Load implements Effect, Runnable {
  static final long TICK_MILLIS = 50;

  final Request request;
  final Term term;
  final Status status;

  /** Whether it may cause an OutOfMemoryError. */
  final boolean allowsOom;

  // The evidence. The last figures stay when the load has let go.
  volatile long held;
  volatile long used;
  volatile long limit;
  volatile boolean isSettled;

  private Thread thread;

  Load(Request request, Term term, Status status) {
    this.request = request;
    this.term = term;
    this.status = status;
    allowsOom = request.has("allow-oom");
  }

  public static Load of(Request request, Term term, Status status, Access access) throws Refusal {
    switch (request.text("load")) {
      case "heap":
        return new Heap(request, term, status);
      case "direct-memory":
        return new DirectMemory(request, term, status, access);
      case "metaspace":
        return new Metaspace(request, term, status);
      case "code-cache":
        return new CodeCache(request, term, status);
      case "threads":
        return new IdleThreads(request, term, status);
      case "cpu":
        return new BusyThreads(request, term, status);
      case "full-gc":
        return new FullCollections(request, term, status);
      default:
        throw new Refusal("there is no load " + request.text("load"));
    }
  }

  /** Runs until the term is over, or there is nothing more to do. */
  abstract void press(Footprint footprint)
      throws Refusal, ReflectiveOperationException, IOException;

  /** Lets go of all that it took. It must start with that, since the heap may be full. */
  void release() throws ReflectiveOperationException {}

  /** Waits for the other threads that it has started. Each ends by itself with the term. */
  void awaitHelpers() throws InterruptedException {}

  /** Asks for a full collection. Returns false if the JVM ignores that. */
  static boolean collect() {
    WeakReference<Object> witness = new WeakReference<>(new Object());
    System.gc();
    return witness.get() == null;
  }

  /** Says why it stays below what was asked for. */
  final void fallShort(String why) {
    if (!isSettled) {
      status.note("short", why);
    }
  }

  @Override
  public final void begin() {
    thread = Term.spawn(request.text("load"), this);
  }

  @Override
  public final void run() {
    // It is closed last, because that needs a little heap.
    try (Footprint footprint = new Footprint(request)) {
      try {
        press(footprint);
      } finally {
        release();
      }
    } catch (Throwable cause) {
      status.fail(cause);
    }
  }

  @Override
  public final void report(Status into) {
    into.isSettled = isSettled;
    into.held = held;
    into.used = used;
    into.limit = limit;
  }

  @Override
  public final void restore() throws InterruptedException {
    if (thread != null) {
      thread.join();
    }
    awaitHelpers();
  }
}
