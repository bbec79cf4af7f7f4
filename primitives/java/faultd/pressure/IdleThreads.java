package faultd.pressure;

import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;

/** Adds threads that only wait. */
final class IdleThreads extends Crew {
  IdleThreads(Request request, Term term, Status status) {
    super(request, term, status);
  }

  @Override
  public void prepare() {
    limit = request.number("threads", 0);
  }

  @Override
  void work() {
    while (term.isOn()) {
      Thread.interrupted();
      term.sleep(Long.MAX_VALUE);
    }
  }
}
