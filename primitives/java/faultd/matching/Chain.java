package faultd.matching;

/** A start, such as {@code this} or {@code $0}, and the steps that lead from it to a value. */
final class Chain {
  private enum Start { THIS, ARGUMENT, METHOD, REMEMBERED }

  private final Reading reading;
  private final Start start;
  private final int argument;
  private final Step[] steps;

  Chain(String source, Reading reading) {
    this.reading = reading;
    String[] words = source.split("\\.");
    start = startOf(words[0]);
    argument = start == Start.ARGUMENT ? Integer.parseInt(words[0].substring(1)) : 0;
    steps = new Step[words.length - 1];
    for (int index = 0; index < steps.length; index++) {
      steps[index] = new Step(words[index + 1], reading.access);
    }
  }

  private static Start startOf(String word) {
    switch (word) {
      case "this":
        return Start.THIS;
      case "method":
        return Start.METHOD;
      case "remembered":
        return Start.REMEMBERED;
      default:
        return Start.ARGUMENT;
    }
  }

  Object read(Object self, Object[] arguments, String method) {
    Object value = first(self, arguments, method);
    for (int index = 0; index < steps.length && Expression.isValue(value); index++) {
      value = steps[index].from(value);
    }
    return value;
  }

  private Object first(Object self, Object[] arguments, String method) {
    if (start == Start.ARGUMENT) {
      return argument < arguments.length ? arguments[argument] : Expression.UNREADABLE;
    }
    if (start == Start.THIS) {
      return self;
    }
    if (start == Start.REMEMBERED) {
      Object recalled = reading.recall(self);
      return recalled == null ? Expression.UNREADABLE : recalled;
    }
    return method;
  }
}
