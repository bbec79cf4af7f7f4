package faultd.pressure;

import faultd.engine.Refusal;
import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;

/** Has the whole heap collected, again and again. */
final class FullCollections extends Load {
  FullCollections(Request request, Term term, Status status) {
    super(request, term, status);
  }

  @Override
  public void prepare() {
    limit = request.number("count", 0);
  }

  @Override
  void press(Footprint footprint) throws Refusal {
    while (term.isOn() && (limit == 0 || held < limit)) {
      if (collect()) {
        held++;
      } else if (held == 0) {
        throw new Refusal(
            "this JVM ignores requests to collect; start it without -XX:+DisableExplicitGC");
      }
      isSettled = true;
      term.sleep(request.number("interval", 0));
    }
  }
}
