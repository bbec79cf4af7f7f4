package faultd.pressure;

import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;

/** Fills the heap with arrays. */
final class Heap extends Filling {
  /** Small enough that no collector gives an array a region of its own. */
  private static final int BLOCK = 16 << 10;

  /** The serial collector gives memory back over this many collections. */
  private static final int SHRINK_STEPS = 4;

  private final Runtime runtime = Runtime.getRuntime();
  private final long sizeAtStart = runtime.totalMemory();
  private final Ballast ballast = new Ballast(allowsOom);

  Heap(Request request, Term term, Status status) {
    super(request, term, status);
  }

  @Override
  long readLimit() {
    return runtime.maxMemory();
  }

  /** Garbage counts too, so the level is reached from below as that is collected. */
  @Override
  long readUsed() {
    return runtime.totalMemory() - runtime.freeMemory();
  }

  @Override
  boolean take(int bytes) {
    int block = Math.min(bytes, BLOCK);
    byte[][] piece = new byte[bytes / block][block];
    ballast.add(piece, (long) piece.length * block);
    held += (long) piece.length * block;
    return true;
  }

  @Override
  void maintain() {
    held = ballast.refresh();
  }

  @Override
  void release() {
    ballast.drop();
    System.gc();
    // The container is charged for a heap that has grown, until the JVM shrinks it.
    for (int count = 1; count < SHRINK_STEPS && runtime.totalMemory() > 2 * sizeAtStart; count++) {
      System.gc();
    }
  }
}
