package lab;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;

/** Methods of each shape that a hook must cope with. */
public class Cart implements Priced {
  static final AtomicInteger ORDERS = new AtomicInteger();

  @Override
  public int total(int count) {
    return total(count, 10L, 1.0);
  }

  /** An overload that the other calls, with wide parameters. */
  int total(int count, long price, double rate) {
    return (int) (count * price * rate);
  }

  static String name() {
    return "cart";
  }

  /** It has work to do, so a test can tell before from after. */
  long order() throws IOException {
    return ORDERS.incrementAndGet();
  }

  void empty() {
    ORDERS.set(0);
  }

  /** A loop from its first instruction on, a lock, handlers of its own, and several returns. */
  double awkward(int rounds) {
    while (rounds > 3) {
      rounds--;
    }
    synchronized (this) {
      try {
        if (rounds == 0) {
          throw new IllegalStateException("its own");
        }
        return rounds == 1 ? 0.5 : awkward(rounds - 1) + 1;
      } catch (IllegalStateException own) {
        return -1;
      }
    }
  }

  Boolean isOpen() {
    return true;
  }

  static void fail() {
    throw new UnsupportedOperationException("its own");
  }

  static native int external();

  /** Where in its own code it is, which any instruction put before that moves. */
  static Object position() throws ReflectiveOperationException {
    return Vitals.callersPosition();
  }
}
