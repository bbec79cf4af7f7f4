package faultd.matching;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Picks one part out of a text, such as the host of a URL or the tables of a statement. */
final class Conversion {
  /** An application has few statements and addresses, and parsing each once keeps calls cheap. */
  private static final int MAX_KNOWN = 512;

  private static final int MAX_KNOWN_LENGTH = 4096;

  private final String name;
  private final Map<String, Object> known = new ConcurrentHashMap<>();

  Conversion(String name) {
    this.name = name;
  }

  static String text(Object value) {
    if (value instanceof byte[]) {
      return new String((byte[]) value, StandardCharsets.UTF_8);
    }
    if (value instanceof ByteBuffer) {
      return StandardCharsets.UTF_8.decode(((ByteBuffer) value).duplicate()).toString();
    }
    return value.toString();
  }

  Object apply(String text) {
    Object part = known.get(text);
    if (part != null) {
      return part;
    }
    part = convert(text);
    if (text.length() <= MAX_KNOWN_LENGTH) {
      if (known.size() >= MAX_KNOWN) {
        known.clear();
      }
      known.put(text, part);
    }
    return part;
  }

  private Object convert(String text) {
    switch (name) {
      case "statement":
        return new Sql(text).kind();
      case "tables":
        return new Sql(text).tables();
      case "address":
        return Urls.withoutQuery(text);
      case "decoded":
        return Urls.decoded(text);
      case "host":
        return Urls.host(text);
      case "port":
        return Urls.port(text);
      case "path":
        return Urls.path(text);
      case "driver":
        return Urls.driver(text);
      case "database":
        return Urls.database(text);
      case "before-slash":
        return text.substring(0, Math.max(0, text.lastIndexOf('/')));
      case "after-slash":
        return text.substring(text.lastIndexOf('/') + 1);
      default:
        throw new IllegalArgumentException("there is no conversion " + name);
    }
  }
}
