package faultd.matching;

import faultd.engine.Refusal;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;

/** A regular expression of Java's, which gives up before it can hold the application's thread. */
final class Regex implements TextPattern {
  private static final int MAX_READS = 1_000_000;

  private final Pattern pattern;

  Regex(String source) throws Refusal {
    try {
      pattern = Pattern.compile(source);
    } catch (PatternSyntaxException wrong) {
      throw new Refusal(source + " is no regular expression of Java's: " + wrong.getDescription());
    }
  }

  @Override
  public boolean matches(String text) {
    return pattern.matcher(new Rationed(text)).matches();
  }

  /** Backtracking reads the text again and again, and that is the only place to stop it. */
  private static final class Rationed implements CharSequence {
    private final String text;
    private int reads;

    Rationed(String text) {
      this.text = text;
    }

    @Override
    public char charAt(int index) {
      reads++;
      if (reads > MAX_READS) {
        throw new IllegalStateException("the regular expression takes too long");
      }
      return text.charAt(index);
    }

    @Override
    public int length() {
      return text.length();
    }

    @Override
    public CharSequence subSequence(int start, int end) {
      return text.subSequence(start, end);
    }

    @Override
    public String toString() {
      return text;
    }
  }
}
