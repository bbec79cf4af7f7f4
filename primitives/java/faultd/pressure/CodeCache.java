package faultd.pressure;

import faultd.engine.Refusal;
import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntUnaryOperator;

/** Fills the code cache, by calling new methods until the JVM compiles them. */
final class CodeCache extends Filling {
  private static final int CALLS_PER_ROUND = 50;

  /** Past the 10,000 calls after which even a JVM with one compiler uses it. */
  private static final int MAX_ROUNDS = 400;

  /** A growth that the application's own compiling is seldom taken for. */
  private static final int LEAST_GROWTH = 8 << 10;

  private static final int UNLOAD_TRIES = 4;
  private static final long COMPILE_MILLIS = 200;

  /** Oldest first. */
  private final Deque<IntUnaryOperator> functions = new ArrayDeque<>();

  private Pools code;
  private Pools metaspace;
  private Collectors collectors;
  private Filler filler;
  private long ownUse;
  private long highest;

  /** How many functions may still be called again, before new ones are made. */
  private int revivals;

  CodeCache(Request request, Term term, Status status) {
    super(request, term, status);
  }

  @Override
  long readLimit() throws Refusal {
    if (ManagementFactory.getCompilationMXBean() == null) {
      throw new Refusal("this JVM compiles nothing, so it has no use for a code cache; drop -Xint");
    }
    code = new Pools("Code");
    metaspace = new Pools("Metaspace");
    collectors = new Collectors(true);
    filler = new Filler();
    ownUse = code.used();
    return code.limit();
  }

  @Override
  long readUsed() {
    long now = code.used();
    held = Math.max(0, now - ownUse);
    return now;
  }

  @Override
  boolean take(int bytes) throws ReflectiveOperationException {
    // The JVM flushes cold code. Calling that again costs no more metaspace.
    if (used < highest - MIB) {
      revivals = functions.size();
      highest = used;
    }
    highest = Math.max(highest, used);
    if (revivals > 0) {
      revivals--;
      functions.add(functions.remove());
    } else if (metaspace.limit() > 0 && metaspace.committed() > metaspace.limit() * 0.9) {
      fallShort("metaspace would run out first");
      return false;
    } else {
      functions.add(filler.defineExpanding());
    }
    if (!heat(functions.getLast())) {
      fallShort("the JVM compiles no more");
      return false;
    }
    return true;
  }

  /** Returns whether it was compiled. That happens on another thread, which needs time. */
  private boolean heat(IntUnaryOperator function) {
    for (int round = 0; round < MAX_ROUNDS && term.isOn(); round++) {
      for (int call = 0; call < CALLS_PER_ROUND; call++) {
        function.applyAsInt(call);
      }
      maintain();
      if (Math.abs(code.used() - used) > LEAST_GROWTH) {
        return true;
      }
      Term.pause(1);
    }
    return !term.isOn();
  }

  /** From Java 20 on, code that has not run for a few collections is flushed. */
  @Override
  void maintain() {
    if (collectors.haveRun()) {
      for (IntUnaryOperator function : functions) {
        function.applyAsInt(0);
      }
    }
  }

  @Override
  void release() {
    functions.clear();
    WeakReference<Filler> witness = new WeakReference<>(filler);
    filler = null;
    System.gc();
    // One method that is still being compiled keeps all of them loaded.
    for (int tries = 1; tries < UNLOAD_TRIES && witness.get() != null; tries++) {
      Term.pause(COMPILE_MILLIS);
      System.gc();
    }
  }
}
