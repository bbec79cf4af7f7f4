package faultd.hooks;

import faultd.engine.Status;
import faultd.engine.Term;
import faultd.matching.Conditions.Verdict;
import faultd.matching.Reading;
import java.util.concurrent.atomic.LongAdder;

/**
 * Decides what happens to each hooked call, on the application's own thread.
 *
 * <p>One call often passes several hooks: an overload, a pool's proxy and then the driver. It is
 * acted on at the first that matches, and the hooks inside that one stand aside.
 */
final class Dispatcher extends FaultdHook1 {
  // A thread's state is an array, because a class of ours there would keep the engine loaded.

  /** How many hooked methods the thread is in. */
  private static final int DEPTH = 0;

  /** The depth of the call that has matched, or 0. */
  private static final int MATCHED_AT = 1;

  /** 1 while no hook of the outermost call has been able to read its matchers. */
  private static final int IS_UNREAD = 2;

  /** 0 while the outermost call has been counted as seen, and nothing in it has matched. */
  private static final int HAS_MATCHED = 3;

  private static final int STATE_SIZE = 4;

  private final ThreadLocal<int[]> states = new ThreadLocal<>();
  private final LongAdder seen = new LongAdder();
  private final LongAdder unreadable = new LongAdder();
  private final Term term;
  private final Sites sites;
  private final Action action;
  private final Choice choice;
  private final Reading reading;

  /** Null unless pools are to be exhausted. */
  private final Drain drain;

  Dispatcher(Term term, Sites sites, Action action, Choice choice, Reading reading, Drain drain) {
    this.term = term;
    this.sites = sites;
    this.action = action;
    this.choice = choice;
    this.reading = reading;
    this.drain = drain;
  }

  void report(Status status) {
    // In this order, so that no figure is above the one that it is a part of.
    status.faulted = choice.taken();
    status.matched = choice.matched();
    status.unreadable = unreadable.sum();
    status.seen = seen.sum();
  }

  private int[] state() {
    int[] state = states.get();
    if (state == null) {
      state = new int[STATE_SIZE];
      state[HAS_MATCHED] = 1;
      states.set(state);
    }
    return state;
  }

  @Override
  protected Object onEnter(Object self, Object[] arguments, int number) throws Throwable {
    int[] state = state();
    state[DEPTH]++;
    // From here on, the hooks of whatever this code calls stand aside too.
    if (state[MATCHED_AT] != 0) {
      return PASS;
    }
    state[MATCHED_AT] = state[DEPTH];
    Site site = sites.get(number);
    if (site.row.remembers) {
      reading.expect(arguments[0], state[DEPTH]);
    }
    if (site.row.remembers || !term.isOpen() || !matches(site, self, arguments, state)) {
      state[MATCHED_AT] = 0;
      return PASS;
    }
    Object result = action.isAfter ? PASS : act(site, self);
    if (result != PASS) {
      pop(state);
    }
    return result;
  }

  private boolean matches(Site site, Object self, Object[] arguments, int[] state) {
    Verdict verdict = site.row.conditions.judge(self, arguments, site.method);
    if (verdict == Verdict.MATCHES && Term.isOurThread()) {
      return false;
    }
    if (verdict == Verdict.MATCHES && !canAct(site, self)) {
      verdict = Verdict.DIFFERS;
    }
    count(verdict, state);
    return verdict == Verdict.MATCHES;
  }

  private boolean canAct(Site site, Object self) {
    return sites.canTake(site, action) && (drain == null || drain.isPool(self));
  }

  /** The first match inside a call stands for that call. Each further one is a call of its own. */
  private void count(Verdict verdict, int[] state) {
    boolean isMatch = verdict == Verdict.MATCHES;
    if (state[DEPTH] == 1 || (isMatch && state[HAS_MATCHED] == 1)) {
      seen.increment();
    }
    if (state[DEPTH] == 1 || isMatch) {
      state[HAS_MATCHED] = isMatch ? 1 : 0;
    }
    if (state[DEPTH] == 1 || verdict != Verdict.UNREADABLE) {
      state[IS_UNREAD] = verdict == Verdict.UNREADABLE ? 1 : 0;
    }
  }

  @Override
  protected Object onLeave(Object result, int number) throws Throwable {
    int[] state = state();
    Object replaced = PASS;
    if (state[MATCHED_AT] == 0) {
      remember(result, number, state);
    } else if (action.isAfter && state[MATCHED_AT] == state[DEPTH]) {
      // If this throws, the method's handler calls onUnwind.
      replaced = act(sites.get(number), null);
    }
    pop(state);
    return replaced == PASS ? result : replaced;
  }

  private void remember(Object result, int number, int[] state) {
    state[MATCHED_AT] = state[DEPTH];
    if (sites.get(number).row.remembers) {
      reading.remember(result, state[DEPTH]);
    }
  }

  @Override
  protected void onUnwind() {
    pop(state());
  }

  private void pop(int[] state) {
    if (state[MATCHED_AT] >= state[DEPTH]) {
      state[MATCHED_AT] = 0;
    }
    // A stack overflow can strike before a call has been counted in.
    state[DEPTH] = Math.max(0, state[DEPTH] - 1);
    if (state[DEPTH] > 0) {
      return;
    }
    state[HAS_MATCHED] = 1;
    if (state[IS_UNREAD] == 1) {
      state[IS_UNREAD] = 0;
      unreadable.increment();
    }
  }

  private Object act(Site site, Object self) throws Throwable {
    if (!term.isOn() || !choice.takesNext()) {
      return PASS;
    }
    if (drain != null) {
      drain.exhaust(self);
    }
    long delay = action.nextDelayNanos();
    if (delay > 0) {
      term.sleep(delay);
    }
    // A call that the end has freed goes on unharmed.
    return site.ending == null || (delay > 0 && !term.isOn()) ? PASS : site.ending.end();
  }
}
