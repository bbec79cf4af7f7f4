package faultd.pressure;

import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;

/** Adds threads that spin: a number of them, or one on each processor for a share of the time. */
final class BusyThreads extends Crew {
  private static final long PERIOD_NANOS = 100_000_000;

  private final long busyNanos;

  BusyThreads(Request request, Term term, Status status) {
    super(request, term, status);
    busyNanos = (long) (PERIOD_NANOS * request.share("percent"));
  }

  @Override
  public void prepare() {
    limit = request.number("threads", Runtime.getRuntime().availableProcessors());
  }

  @Override
  void work() {
    while (term.isOn()) {
      long start = System.nanoTime();
      long spent = 0;
      while (spent < busyNanos && term.isOn()) {
        spent = System.nanoTime() - start;
      }
      Thread.interrupted();
      term.sleep(PERIOD_NANOS - busyNanos);
    }
  }
}
