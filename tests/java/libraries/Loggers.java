package libraries;

/** Each order logs one error under a name, with one framework and its default appender. */
final class Loggers {
  private Loggers() {}

  static String start() {
    log4j2("any");
    logback("any");
    return jul("any");
  }

  static String log4j2(String name) {
    org.apache.logging.log4j.LogManager.getLogger(name).error("logged");
    return "ok";
  }

  static String logback(String name) {
    org.slf4j.LoggerFactory.getLogger(name).error("logged");
    return "ok";
  }

  static String jul(String name) {
    java.util.logging.Logger.getLogger(name).severe("logged");
    return "ok";
  }
}
