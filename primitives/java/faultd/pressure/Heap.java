package faultd.pressure;

import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;
import java.io.IOException;

/** Fills the heap with arrays. */
final class Heap extends Filling {
  /** Small enough that no collector gives an array a region of its own. */
  private static final int BLOCK = 16 << 10;

  /** The serial collector gives memory back over this many collections. */
  private static final int SHRINK_STEPS = 4;

  /** A collector's own tables take up to one part in so many of the heap, once it uses them. */
  private static final int TABLES_PART = 32;

  private static final int WORTH_A_COLLECTION = 4 * MIB;

  private final Runtime runtime = Runtime.getRuntime();
  private final long sizeAtStart = runtime.totalMemory();
  private final Ballast ballast = new Ballast(allowsOom);

  /** What was taken since the last full collection of ours. */
  private long newBytes;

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

  /**
   * A collection copies new objects, perhaps to pages that were never used, so there must be room
   * for a second copy of those. A full collection makes them old, and frees that room for more.
   */
  @Override
  boolean findRoom(Footprint footprint) throws IOException {
    if (!hasRoomForCopies(footprint) && newBytes >= WORTH_A_COLLECTION && collect()) {
      newBytes = 0;
    }
    return hasRoomForCopies(footprint);
  }

  private boolean hasRoomForCopies(Footprint footprint) throws IOException {
    return footprint.hasRoom(Math.min(newBytes, limit - used) + limit / TABLES_PART);
  }

  @Override
  boolean take(int bytes) {
    int block = Math.min(bytes, BLOCK);
    byte[][] piece = new byte[bytes / block][block];
    long taken = (long) piece.length * block;
    ballast.add(piece, taken);
    held += taken;
    newBytes += taken;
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
