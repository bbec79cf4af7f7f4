package faultd.matching;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Splits SQL into words and punctuation, in lower case, without its comments and strings. */
final class SqlWords {
  /** Starts a name that was in quotes, and so is no keyword. */
  static final String QUOTED = "\"";

  private static final String OPEN_STRING = "'";

  /** A bulk insert can have megabytes of values, and its table is at the start. */
  private static final int MAX_LENGTH = 1 << 16;

  private SqlWords() {}

  static List<String> of(String whole) {
    String sql = whole.substring(0, Math.min(whole.length(), MAX_LENGTH)).toLowerCase(Locale.ROOT);
    List<String> words = split(sql, false);
    // MySQL escapes a quote with a backslash, and by the standard that leaves a string open.
    return words.contains(OPEN_STRING) ? split(sql, true) : words;
  }

  private static List<String> split(String sql, boolean hasEscapes) {
    List<String> words = new ArrayList<>();
    int position = 0;
    while (position < sql.length()) {
      char first = sql.charAt(position);
      int end = position + 1;
      if (sql.startsWith("--", position) || isHashComment(sql, position)) {
        end = after(sql, "\n", end);
      } else if (sql.startsWith("/*", position)) {
        end = after(sql, "*/", end + 1);
      } else if (first == '\'') {
        end = closingQuote(sql, end, hasEscapes) + 1;
        if (end > sql.length()) {
          words.add(OPEN_STRING);
        }
      } else if (first == '"' || first == '`' || first == '[') {
        end = after(sql, first == '[' ? "]" : String.valueOf(first), end);
        words.add(QUOTED + sql.substring(position + 1, Math.max(position + 1, end - 1)));
      } else if (isOfAWord(first)) {
        while (end < sql.length() && isOfAWord(sql.charAt(end))) {
          end++;
        }
        words.add(sql.substring(position, end));
      } else if (!Character.isWhitespace(first)) {
        words.add(String.valueOf(first));
      }
      position = end;
    }
    return words;
  }

  /** Only at a line's start, because elsewhere other dialects have other uses for the sign. */
  private static boolean isHashComment(String sql, int position) {
    return sql.startsWith("# ", position) && (position == 0 || sql.charAt(position - 1) == '\n');
  }

  /** The text's length or more, if there is none. */
  private static int closingQuote(String sql, int from, boolean hasEscapes) {
    int position = from;
    while (position < sql.length() && sql.charAt(position) != '\'') {
      position += hasEscapes && sql.charAt(position) == '\\' ? 2 : 1;
    }
    return position;
  }

  static boolean isName(String word) {
    return word.startsWith(QUOTED) || (!word.isEmpty() && isOfAWord(word.charAt(0)));
  }

  private static boolean isOfAWord(char character) {
    return Character.isLetterOrDigit(character) || character == '_' || character == '$';
  }

  private static int after(String sql, String closer, int from) {
    int found = sql.indexOf(closer, from);
    return found < 0 ? sql.length() : found + closer.length();
  }
}
