package faultd.matching;

/** How a row reads one value of a call. libraries.yaml describes the language. */
public final class Expression {
  /** In place of a value that this version of the library does not have, or that threw. */
  static final Object UNREADABLE = new Object();

  private final Chain[] alternatives;

  /** What a bare path is relative to; null if there is none. */
  private final Expression origin;

  private final Conversion[] conversions;

  public Expression(String source, Reading reading) {
    String[] stages = source.split(" \\| ");
    String[] sides = stages[0].split(" on ");
    String[] chains = sides[0].split(" or ");
    alternatives = new Chain[chains.length];
    for (int index = 0; index < chains.length; index++) {
      alternatives[index] = new Chain(chains[index], reading);
    }
    origin = sides.length > 1 ? new Expression(sides[1], reading) : null;
    conversions = new Conversion[stages.length - 1];
    for (int index = 0; index < conversions.length; index++) {
      conversions[index] = new Conversion(stages[index + 1]);
    }
  }

  /** Null where the call has no such value, as a request may have no query. */
  public Object read(Object self, Object[] arguments, String method) {
    Object value = firstValue(self, arguments, method);
    if (origin != null && isValue(value) && Conversion.text(value).startsWith("/")) {
      Object start = origin.read(self, arguments, method);
      value = isValue(start) ? Conversion.text(start) + Conversion.text(value) : UNREADABLE;
    }
    for (Conversion conversion : conversions) {
      if (isValue(value)) {
        value = conversion.apply(Conversion.text(value));
      }
    }
    return value;
  }

  private Object firstValue(Object self, Object[] arguments, String method) {
    Object outcome = UNREADABLE;
    for (Chain chain : alternatives) {
      Object value = chain.read(self, arguments, method);
      if (isValue(value)) {
        return value;
      }
      if (value == null) {
        outcome = null;
      }
    }
    return outcome;
  }

  static boolean isValue(Object value) {
    return value != null && value != UNREADABLE;
  }
}
