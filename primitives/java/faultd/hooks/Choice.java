package faultd.hooks;

import faultd.engine.Request;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** Which of the matching calls are acted on. They are numbered across all threads. */
final class Choice {
  private final long skip;
  private final long step;
  private final double share;
  private final long most;
  private final AtomicLong matched = new AtomicLong();
  private final AtomicLong taken = new AtomicLong();

  Choice(Request request) {
    skip = request.number("skip", 0);
    step = request.number("step", 1);
    share = request.share("percent");
    most = request.number("count", Long.MAX_VALUE);
  }

  /** Counts a matching call, and says whether it is to be acted on. */
  boolean takesNext() {
    long position = matched.getAndIncrement() - skip;
    return position >= 0 && taken.get() < most && position % step == 0
        && ThreadLocalRandom.current().nextDouble() < share && taken.incrementAndGet() <= most;
  }

  long matched() {
    return matched.get();
  }

  long taken() {
    return Math.min(taken.get(), most);
  }
}
