package faultd.matching;

import faultd.engine.Refusal;
import faultd.engine.Request;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The matchers of a fault, as one row reads them. A call must meet them all. */
public final class Conditions {
  /** A matcher that cannot be read never matches. */
  public enum Verdict { MATCHES, DIFFERS, UNREADABLE }

  private final Expression[] expressions;
  private final TextPattern[] patterns;

  public Conditions(Request row, Request fault, Reading reading) throws Refusal {
    List<Expression> read = new ArrayList<>();
    List<TextPattern> wanted = new ArrayList<>();
    for (Map.Entry<String, String> matcher : row.under("read.").entrySet()) {
      String glob = fault.text("match." + matcher.getKey());
      String regex = fault.text("regex." + matcher.getKey());
      read.add(new Expression(matcher.getValue(), reading));
      wanted.add(glob == null ? new Regex(regex) : new Glob(glob));
    }
    expressions = read.toArray(new Expression[0]);
    patterns = wanted.toArray(new TextPattern[0]);
  }

  public boolean isEmpty() {
    return expressions.length == 0;
  }

  public Verdict judge(Object self, Object[] arguments, String method) {
    Verdict verdict = Verdict.MATCHES;
    for (int index = 0; index < expressions.length; index++) {
      try {
        Object value = expressions[index].read(self, arguments, method);
        if (value == Expression.UNREADABLE) {
          verdict = Verdict.UNREADABLE;
        } else if (!matches(patterns[index], value)) {
          return Verdict.DIFFERS;
        }
      } catch (RuntimeException | LinkageError | StackOverflowError failure) {
        verdict = Verdict.UNREADABLE;
      }
    }
    return verdict;
  }

  /** Of several values, such as a statement's tables, one is enough. */
  private static boolean matches(TextPattern pattern, Object value) {
    if (value instanceof String) {
      return pattern.matches((String) value);
    }
    if (!(value instanceof Iterable)) {
      return value != null && pattern.matches(Conversion.text(value));
    }
    for (Object item : (Iterable<?>) value) {
      if (matches(pattern, item)) {
        return true;
      }
    }
    return false;
  }
}
