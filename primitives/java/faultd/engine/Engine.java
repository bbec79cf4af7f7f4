package faultd.engine;

import faultd.engine.Status.Phase;
import faultd.hooks.Hooks;
import faultd.pressure.Load;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.Map;

/** One fault's life in the JVM. It needs the agent only to start. */
public final class Engine implements Runnable {
  /** How long it waits to be armed, and for its last figures to be read. */
  private static final long AGENT_TIMEOUT_NANOS = 30_000_000_000L;

  /** While the agent is about to give an order. */
  private static final long QUICK_TICK_MILLIS = 2;

  private static final long TICK_MILLIS = 20;
  private static final long IDLE_TICK_MILLIS = 200;
  private static final long SLOWEST_RETRY_MILLIS = 15_000;

  private final Channel channel;
  private final Access access;
  private final Status status = new Status();
  private final Term term = new Term();

  /** Null for a fault that only attaches. */
  private Effect effect;

  private Engine(Channel channel, Access access) {
    this.channel = channel;
    this.access = access;
  }

  /** Called by the boot class, on the JVM's attach thread. */
  public static void start(String path, Instrumentation instrumentation, Map<String, byte[]> files)
      throws IOException {
    Channel channel = new Channel(path);
    try {
      Term.spawn("engine", new Engine(channel, new Access(instrumentation, files)));
    } catch (OutOfMemoryError noThread) {
      channel.close();
      throw noThread;
    }
  }

  @Override
  public void run() {
    try {
      prepare(channel.request());
      if (awaitArming()) {
        act();
      }
    } catch (Throwable cause) {
      term.close();
      fail(cause);
    }
    term.close();
    status.phase = Phase.ENDING;
    long retryMillis = TICK_MILLIS;
    while (!restore()) {
      Term.pause(retryMillis);
      retryMillis = Math.min(2 * retryMillis, SLOWEST_RETRY_MILLIS);
    }
    status.phase = Phase.RESTORED;
    leave();
  }

  private void prepare(Request request) throws Refusal {
    if (request.has("load")) {
      effect = Load.of(request, term, status, access);
    } else if (!request.rows().isEmpty()) {
      effect = new Hooks(request, term, status, access);
    }
    if (effect != null) {
      effect.prepare();
    }
  }

  /** The agent sets the deadline by the clock that is shown here, so a late load never acts. */
  private boolean awaitArming() {
    status.phase = Phase.READY;
    long start = System.nanoTime();
    while (channel.order() == Channel.WAIT && System.nanoTime() - start < AGENT_TIMEOUT_NANOS) {
      status.clock = System.nanoTime();
      publish();
      Term.pause(QUICK_TICK_MILLIS);
    }
    return channel.order() == Channel.ARM;
  }

  private void act() throws IOException {
    term.open(channel.deadline());
    if (effect != null) {
      effect.begin();
    }
    status.isSettled = effect == null;
    status.phase = Phase.ARMED;
    while (term.isOn() && channel.order() == Channel.ARM && !status.hasFailed()) {
      publish();
      Term.pause(effect == null ? IDLE_TICK_MILLIS : TICK_MILLIS);
    }
  }

  private boolean restore() {
    publish();
    try {
      if (effect != null) {
        effect.restore();
      }
      return true;
    } catch (Throwable cause) {
      fail(cause);
      publish();
      return false;
    }
  }

  /** The channel closes only here, so an agent that finds none knows that all is restored. */
  private void leave() {
    long start = System.nanoTime();
    while (channel.order() != Channel.LEAVE && System.nanoTime() - start < AGENT_TIMEOUT_NANOS) {
      publish();
      Term.pause(TICK_MILLIS);
    }
    try {
      channel.close();
    } catch (IOException ignored) {
      // Linux releases a descriptor even when closing it fails.
    }
  }

  private void publish() {
    try {
      if (effect != null) {
        effect.report(status);
      }
      channel.publish(status);
    } catch (IOException | RuntimeException | Error ignored) {
      // Nothing may keep the fault from ending, and the next tick tries again.
    }
  }

  private void fail(Throwable cause) {
    try {
      status.fail(cause);
    } catch (OutOfMemoryError ignored) {
      // There is no room to say why, and the restoring must go on.
    }
  }
}
