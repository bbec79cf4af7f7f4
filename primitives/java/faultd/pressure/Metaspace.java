package faultd.pressure;

import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;

/** Fills metaspace with classes. */
final class Metaspace extends Filling {
  /** Larger classes leave larger gaps. */
  private static final int LARGEST_CLASS = 60_000;

  private static final int BYTES_PER_LOADER = 4 * MIB;

  private final Ballast ballast = new Ballast(allowsOom);
  private Pools pools;

  /** The loader that takes the next class; null between two rounds of filling. */
  private Filler filler;

  private int bytesInFiller;

  Metaspace(Request request, Term term, Status status) {
    super(request, term, status);
  }

  @Override
  long readLimit() {
    pools = new Pools("Metaspace");
    return pools.limit();
  }

  @Override
  long readUsed() {
    return pools.used();
  }

  @Override
  boolean take(int bytes) {
    if (limit > 0 && !allowsOom && pools.committed() > limit - MIB) {
      fallShort("the rest of metaspace lies in gaps");
      return false;
    }
    if (filler == null || bytesInFiller > BYTES_PER_LOADER) {
      filler = new Filler();
      bytesInFiller = 0;
    }
    int size = Math.min(bytes, LARGEST_CLASS);
    filler.defineBulky(size);
    ballast.add(filler, size);
    bytesInFiller += size;
    held += size;
    return true;
  }

  @Override
  void maintain() {
    filler = null;
    held = ballast.refresh();
  }

  @Override
  void release() {
    filler = null;
    ballast.drop();
    System.gc();
  }
}
