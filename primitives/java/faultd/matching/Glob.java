package faultd.matching;

/** Text in either case, where * is any text and | parts alternatives. */
final class Glob implements TextPattern {
  /** For each alternative, the pieces between its stars. */
  private final String[][] alternatives;

  Glob(String pattern) {
    String[] texts = pattern.split("\\|", -1);
    alternatives = new String[texts.length][];
    for (int index = 0; index < texts.length; index++) {
      alternatives[index] = texts[index].split("\\*", -1);
    }
  }

  @Override
  public boolean matches(String text) {
    for (String[] pieces : alternatives) {
      if (matches(pieces, text)) {
        return true;
      }
    }
    return false;
  }

  private static boolean matches(String[] pieces, String text) {
    if (pieces.length == 1) {
      return pieces[0].equalsIgnoreCase(text);
    }
    String last = pieces[pieces.length - 1];
    int position = pieces[0].length();
    int end = text.length() - last.length();
    if (!hasAt(text, 0, pieces[0]) || !hasAt(text, end, last)) {
      return false;
    }
    for (int index = 1; index < pieces.length - 1; index++) {
      while (position <= end && !hasAt(text, position, pieces[index])) {
        position++;
      }
      position += pieces[index].length();
    }
    return position <= end;
  }

  private static boolean hasAt(String text, int position, String piece) {
    return text.regionMatches(true, position, piece, 0, piece.length());
  }
}
