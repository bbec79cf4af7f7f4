package lab;

/** Classes that are awkward to hook. Each is loaded only by its order. */
final class Oddities {
  private Oddities() {}

  static int order() {
    return new Order().total();
  }

  static int setting() {
    return Settings.VALUE;
  }

  static String consume() {
    Handler<String> consumer = new Sink();
    consumer.accept("text");
    return "ok";
  }

  /** Loading its exception's constructors loads this class too. */
  private static final class Order {
    int total() {
      return 1;
    }
  }

  private static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1;

    Refused(String message) {
      super(message);
    }

    Refused(Order order) {
      super(order.toString());
    }
  }

  /** Its static initialiser calls its method. */
  private static final class Settings {
    static final int VALUE = read();

    static int read() {
      return 1;
    }
  }

  private interface Handler<T> {
    void accept(T item);
  }

  /** What is called through the interface is a bridge. */
  private static final class Sink implements Handler<String> {
    @Override
    public void accept(String text) {}
  }
}
