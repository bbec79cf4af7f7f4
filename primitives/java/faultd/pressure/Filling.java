package faultd.pressure;

import faultd.engine.Refusal;
import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;
import java.io.IOException;

/** Tops one of the JVM's memories up to a share of its limit, and keeps it there. */
abstract class Filling extends Load {
  static final int MIB = 1 << 20;

  private static final int SMALLEST_PIECE = 16;

  /** What stays free of a small limit, unless an OutOfMemoryError is allowed. */
  private static final long LEAST_SPARE = 2 * MIB;

  /** The level, in bytes. */
  long target;

  private final long most;

  Filling(Request request, Term term, Status status) {
    super(request, term, status);
    most = request.number("at-most", Long.MAX_VALUE);
  }

  /** In bytes; below 0 if there is none. */
  abstract long readLimit() throws Refusal, ReflectiveOperationException;

  abstract long readUsed();

  /** Takes about so many bytes more, and adds them to {@link #held}. False if it cannot now. */
  abstract boolean take(int bytes) throws Refusal, ReflectiveOperationException;

  /** Called at each tick in which nothing is taken. */
  abstract void maintain() throws ReflectiveOperationException;

  /** Whether the container and the node can spare another piece. */
  boolean findRoom(Footprint footprint) throws IOException {
    return footprint.hasRoom(0);
  }

  @Override
  public final void prepare() throws Refusal {
    try {
      limit = Math.max(0, readLimit());
    } catch (ReflectiveOperationException | NoClassDefFoundError absent) {
      throw new Refusal("this runtime does not show that memory (" + absent
          + "); add the module java.management to it");
    }
    if (limit == 0 && !request.has("at-most")) {
      throw new Refusal("this JVM has no limit on its " + request.text("load")
          + " to take a share of; give at-most, or start it with -XX:MaxMetaspaceSize");
    }
    target = limit == 0 ? Long.MAX_VALUE : (long) (limit * request.share("percent"));
    if (limit > 0 && !allowsOom) {
      target = Math.min(target, limit - LEAST_SPARE);
    }
  }

  @Override
  final void press(Footprint footprint) throws Refusal, ReflectiveOperationException, IOException {
    int piece = MIB;
    while (term.isOn()) {
      try {
        if (!topUp(piece, footprint)) {
          isSettled = true;
          maintain();
          Term.pause(TICK_MILLIS);
        }
      } catch (OutOfMemoryError full) {
        piece = onFull(piece, full);
      }
    }
  }

  private boolean topUp(int piece, Footprint footprint)
      throws Refusal, ReflectiveOperationException, IOException {
    used = readUsed();
    long wanted = Math.min(target - used, most - held);
    if (wanted <= 0) {
      return false;
    }
    if (!findRoom(footprint)) {
      fallShort(Footprint.SHORT);
      return false;
    }
    // Never a tiny piece for a tiny gap, or the bookkeeping would outweigh them.
    return take((int) Math.min(piece, Math.max(wanted, MIB / 16)));
  }

  /** Returns the size to try next: smaller pieces fill the last gaps. */
  private int onFull(int piece, OutOfMemoryError full) {
    if (!allowsOom) {
      throw full;
    }
    if (piece > SMALLEST_PIECE) {
      return piece / 16;
    }
    isSettled = true;
    Term.pause(TICK_MILLIS);
    return piece;
  }
}
