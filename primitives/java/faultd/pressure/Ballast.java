package faultd.pressure;

import java.lang.ref.SoftReference;

/**
 * Keeps pieces from being collected. Unless it is firm it holds them softly, and the JVM clears
 * every soft reference before it throws an OutOfMemoryError.
 */
final class Ballast {
  private final boolean isFirm;

  /** A chain, since a list would need room to grow, and to be emptied. */
  private Link first;

  Ballast(boolean isFirm) {
    this.isFirm = isFirm;
  }

  void add(Object piece, long bytes) {
    first = new Link(piece, isFirm, bytes, first);
  }

  /** Returns how much is still held. A soft reference that is not looked at is cleared early. */
  long refresh() {
    long bytes = 0;
    Link last = null;
    for (Link link = first; link != null; link = link.next) {
      if (link.get() != null) {
        bytes += link.bytes;
        last = link;
      } else if (last == null) {
        first = link.next;
      } else {
        last.next = link.next;
      }
    }
    return bytes;
  }

  /** Allocates nothing. */
  void drop() {
    first = null;
  }

  private static final class Link extends SoftReference<Object> {
    /** Never read: it only keeps the piece alive. */
    final Object firmly;

    final long bytes;
    Link next;

    Link(Object piece, boolean isFirm, long bytes, Link next) {
      super(piece);
      firmly = isFirm ? piece : null;
      this.bytes = bytes;
      this.next = next;
    }
  }
}
