package faultd.pressure;

import faultd.engine.Request;
import faultd.engine.Status;
import faultd.engine.Term;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** A load that is made of threads. */
abstract class Crew extends Load {
  private final List<Thread> threads = new ArrayList<>();

  Crew(Request request, Term term, Status status) {
    super(request, term, status);
  }

  /** What each thread does, until the term is over. */
  abstract void work();

  @Override
  final void press(Footprint footprint) throws IOException {
    try {
      while (held < limit && term.isOn()) {
        if (!footprint.hasRoom(0)) {
          fallShort(Footprint.SHORT);
          break;
        }
        threads.add(Term.spawn("load", this::work));
        held++;
      }
    } catch (OutOfMemoryError noThread) {
      if (!allowsOom) {
        throw noThread;
      }
      fallShort("the JVM can start no more threads");
    }
    isSettled = true;
  }

  @Override
  final void awaitHelpers() throws InterruptedException {
    for (Thread thread : threads) {
      thread.join();
    }
  }
}
