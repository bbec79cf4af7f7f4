package lab;

import java.io.IOException;

/** The orders that call {@link Cart}. */
final class Shop {
  private static final Cart CART = new Cart();

  private Shop() {}

  static int total(String count) {
    return CART.total(Integer.parseInt(count));
  }

  /** How many of so many calls gave another result than the true one. */
  static int wrongTotals(String calls) {
    int wrong = 0;
    for (int left = Integer.parseInt(calls); left > 0; left--) {
      wrong += CART.total(1) == 10 ? 0 : 1;
    }
    return wrong;
  }

  /** Calls until the result is wrong, for a minute at most. */
  static boolean awaitWrongTotal() throws InterruptedException {
    for (int tries = 0; tries < 60_000 && CART.total(1) == 10; tries++) {
      Thread.sleep(1);
    }
    return CART.total(1) != 10;
  }

  static long order() throws IOException {
    return CART.order();
  }

  static int orders() {
    return Cart.ORDERS.get();
  }

  static void empty() {
    CART.empty();
  }

  static double awkward(String rounds) {
    return CART.awkward(Integer.parseInt(rounds));
  }

  static Boolean isOpen() {
    return CART.isOpen();
  }

  /** The method that an exception seems to come from. */
  static String thrower() {
    try {
      return Cart.name();
    } catch (RuntimeException thrown) {
      return thrown.getStackTrace()[0].getMethodName();
    }
  }

  /** Its classes are loaded only by this order. */
  static int voucher() {
    Priced voucher = (Priced) Voucher.make();
    return voucher.total(1);
  }

  static int heir() {
    return new Heir().total(1);
  }

  /** Between it and the interface stands a class that is not loaded yet either. */
  private static final class Voucher extends Paper {
    static Object make() {
      return new Voucher();
    }

    @Override
    public int total(int count) {
      return -5 * count;
    }
  }

  private abstract static class Paper implements Priced {}

  private static final class Heir extends Cart {}
}
