package faultd.matching;

import java.io.UnsupportedEncodingException;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The parts of HTTP's and JDBC's URLs, which java.net.URI would refuse as often as not. */
final class Urls {
  /** The first host and its port. Oracle writes @ where others write //. */
  private static final Pattern AUTHORITY = Pattern.compile(
      "(?:@//|//|@)(?:[^/@;?]*@)?(?:\\[([^\\]]*)\\]|([^/:;,?#]*))(?::(\\d+))?([^?#]*)");

  private static final Pattern DATABASE_PROPERTY =
      Pattern.compile("(?i)[;?&]database(?:name)?=([^;&]*)");

  /** Oracle's long form. */
  private static final Pattern DESCRIPTOR =
      Pattern.compile("(?i)\\(\\s*(host|port|service_name|sid)\\s*=\\s*([^)\\s]*)");

  /** The ports that are meant where none is written. */
  private static final String[][] USUAL_PORTS = {{"http:", "80"}, {"https:", "443"},
      {"jdbc:postgresql:", "5432"}, {"jdbc:mysql:", "3306"}, {"jdbc:mariadb:", "3306"},
      {"jdbc:sqlserver:", "1433"}, {"jdbc:oracle:", "1521"}};

  private Urls() {}

  static String withoutQuery(String url) {
    return url.split("[?#]", 2)[0];
  }

  static String decoded(String query) {
    try {
      return URLDecoder.decode(query, "UTF-8");
    } catch (UnsupportedEncodingException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** Null if the URL is not in that form. */
  private static String described(String url, String... keys) {
    if (!url.contains("@(")) {
      return null;
    }
    Matcher found = DESCRIPTOR.matcher(url);
    while (found.find()) {
      if (Arrays.asList(keys).contains(found.group(1).toLowerCase(Locale.ROOT))) {
        return found.group(2);
      }
    }
    return "";
  }

  static String host(String url) {
    String described = described(url, "host");
    if (described != null) {
      return described;
    }
    Matcher found = AUTHORITY.matcher(url);
    if (!found.find()) {
      return "";
    }
    return found.group(1) == null ? found.group(2) : found.group(1);
  }

  static String port(String url) {
    String described = described(url, "port");
    if (described != null) {
      return described;
    }
    Matcher found = AUTHORITY.matcher(url);
    if (found.find() && found.group(3) != null) {
      return found.group(3);
    }
    for (String[] usual : USUAL_PORTS) {
      if (url.toLowerCase(Locale.ROOT).startsWith(usual[0])) {
        return usual[1];
      }
    }
    return "";
  }

  static String path(String url) {
    Matcher found = AUTHORITY.matcher(url);
    return found.find() && !found.group(4).isEmpty() ? found.group(4) : "/";
  }

  /** The word after "jdbc:". */
  static String driver(String url) {
    String[] words = url.split(":", 3);
    return words.length > 1 ? words[1] : "";
  }

  /** A property that names it, or else the last name before the properties. */
  static String database(String url) {
    String described = described(url, "service_name", "sid");
    if (described != null) {
      return described;
    }
    Matcher property = DATABASE_PROPERTY.matcher(url);
    if (property.find()) {
      return property.group(1);
    }
    // DB2 starts its properties with a colon.
    String place = url.split("[?;]|:\\w+=", 2)[0];
    boolean endsAtHost = place.contains("//") && place.lastIndexOf('/') == place.indexOf("//") + 1;
    int start = Math.max(place.lastIndexOf('/'), place.lastIndexOf(':')) + 1;
    return endsAtHost ? "" : place.substring(start);
  }
}
