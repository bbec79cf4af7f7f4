package faultd.engine;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What the agent asks for: named values, and then the rows that say where to hook. */
public final class Request {
  private final Map<String, String> values = new LinkedHashMap<>();
  private final List<Request> rows = new ArrayList<>();

  /** Keys and values alternate, and each ends in NUL. The key "row" starts a row. */
  static Request parse(String text) {
    Request request = new Request();
    Request current = request;
    String[] words = text.split("\0", -1);
    for (int index = 0; index + 1 < words.length; index += 2) {
      if ("row".equals(words[index])) {
        current = new Request();
        request.rows.add(current);
      } else {
        current.values.put(words[index], words[index + 1]);
      }
    }
    return request;
  }

  public List<Request> rows() {
    return rows;
  }

  public boolean has(String key) {
    return values.containsKey(key);
  }

  /** Null if it was not given. */
  public String text(String key) {
    return values.get(key);
  }

  public long number(String key, long otherwise) {
    return has(key) ? Long.parseLong(text(key)) : otherwise;
  }

  /** A percentage, as a share of 1. All, if it was not given. */
  public double share(String key) {
    return has(key) ? Double.parseDouble(text(key)) / 100 : 1;
  }

  /** The values whose keys start so, by the rest of their keys. */
  public Map<String, String> under(String prefix) {
    Map<String, String> found = new LinkedHashMap<>();
    for (Map.Entry<String, String> entry : values.entrySet()) {
      if (entry.getKey().startsWith(prefix)) {
        found.put(entry.getKey().substring(prefix.length()), entry.getValue());
      }
    }
    return found;
  }
}
