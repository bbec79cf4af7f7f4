package faultd.engine;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** What the engine tells the agent. Its layout is described in channel.rs. */
public final class Status {
  static final int SIZE = 8000;

  private static final int FIGURES_SIZE = 128;
  private static final int MAX_LINE_LENGTH = 600;
  private static final int MAX_LINES_OF_A_KIND = 20;

  /** In the order of their numbers. */
  enum Phase { LOADING, READY, ARMED, ENDING, RESTORED }

  public long methods;
  public long seen;
  public long matched;
  public long faulted;
  public long unreadable;
  public long held;
  public long used;
  public long limit;

  /** Whether a load has reached its level, or as much of it as it can. */
  public boolean isSettled;

  Phase phase = Phase.LOADING;
  long clock;

  private final List<String> lines = new ArrayList<>();
  private volatile byte[] text = {};
  private volatile boolean hasFailed;

  /** Adds a line for people, unless it is there already. Any thread may. */
  public synchronized void note(String kind, String words) {
    String line = kind + " " + words.replace('\n', ' ');
    line = line.substring(0, Math.min(line.length(), MAX_LINE_LENGTH));
    if (lines.contains(line) || count(kind) == MAX_LINES_OF_A_KIND) {
      return;
    }
    // What does not fit is cut from the end, and there are most of the places.
    lines.add("place".equals(kind) ? lines.size() : 0, line);
    text = String.join("\n", lines).getBytes(StandardCharsets.UTF_8);
  }

  private int count(String kind) {
    int count = 0;
    for (String line : lines) {
      if (line.startsWith(kind)) {
        count++;
      }
    }
    return count;
  }

  /** Ends the fault. Any thread may. */
  public void fail(Throwable cause) {
    try {
      note("error", cause instanceof Refusal ? cause.getMessage() : "the engine met " + cause);
    } finally {
      hasFailed = true;
    }
  }

  boolean hasFailed() {
    return hasFailed;
  }

  /** Returns the length. Allocates nothing. */
  int encode(ByteBuffer into) {
    byte[] words = text;
    int length = Math.min(words.length, SIZE - FIGURES_SIZE);
    into.putLong(0, phase.ordinal());
    into.putLong(8, clock);
    into.putLong(16, methods);
    into.putLong(24, seen);
    into.putLong(32, matched);
    into.putLong(40, faulted);
    into.putLong(48, unreadable);
    into.putLong(56, held);
    into.putLong(64, used);
    into.putLong(72, limit);
    into.putLong(80, isSettled ? 1 : 0);
    into.putLong(88, length);
    System.arraycopy(words, 0, into.array(), FIGURES_SIZE, length);
    return FIGURES_SIZE + length;
  }
}
