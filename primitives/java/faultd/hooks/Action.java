package faultd.hooks;

import faultd.engine.Access;
import faultd.engine.Refusal;
import faultd.engine.Request;
import java.util.concurrent.ThreadLocalRandom;

/** What is done to a call: a delay, and then perhaps another ending than its own. */
final class Action {
  /** Whether it comes as the method returns, and not before it runs. */
  final boolean isAfter;

  private final Request request;
  private final Access access;
  private final boolean isThrowing;
  private final long delayNanos;
  private final long jitterNanos;

  Action(Request request, Access access) {
    this.request = request;
    this.access = access;
    isAfter = request.has("after");
    isThrowing = request.has("throw") || request.has("throw-declared");
    delayNanos = request.number("delay", 0);
    jitterNanos = request.number("jitter", 0);
  }

  /** Refuses a method that cannot return the value. It loads no class, so a transformer may. */
  void checkReturn(Site site) throws Refusal {
    if (request.has("return")) {
      site.ending = new Returning(request.text("return"), site.returnType());
    }
  }

  /**
   * Refuses a method that cannot throw the exception. That loads classes, and inside a transformer
   * it could load the very class that is being defined, which would then be broken for good.
   */
  void checkThrow(Site site) throws Refusal {
    if (isThrowing && site.ending == null) {
      site.ending = new Throwing(request, site, access);
    }
  }

  HookedMethod.Result result() {
    if (!request.has("return")) {
      return HookedMethod.Result.UNTOUCHED;
    }
    return isAfter ? HookedMethod.Result.AT_END : HookedMethod.Result.AT_START;
  }

  long nextDelayNanos() {
    if (jitterNanos == 0) {
      return delayNanos;
    }
    return delayNanos + ThreadLocalRandom.current().nextLong(-jitterNanos, jitterNanos + 1);
  }
}
