package faultd.pressure;

import faultd.engine.Request;
import java.io.IOException;
import java.io.RandomAccessFile;

/** Keeps a load within the memory of its container and its node, whatever the JVM's limits. */
final class Footprint implements AutoCloseable {
  static final String SHORT = "the container or the node has no more memory to spare";

  /** Where each figure stands among the numbers of its file. */
  private static final int RESIDENT_AT = 1;

  private static final int AVAILABLE_AT = 2;

  private final long pageBytes;
  private final long mostPages;
  private final long leastAvailableKib;
  private final RandomAccessFile ofProcess;
  private final RandomAccessFile ofNode;
  private final byte[] text = new byte[256];

  Footprint(Request request) throws IOException {
    pageBytes = request.number("page-bytes", 1);
    mostPages = request.number("most-pages", Long.MAX_VALUE);
    leastAvailableKib = request.number("least-available-kib", 0);
    ofProcess = new RandomAccessFile("/proc/self/statm", "r");
    ofNode = new RandomAccessFile("/proc/meminfo", "r");
  }

  /** Whether the process could grow by so much, and a little more. Allocates nothing. */
  boolean hasRoom(long bytes) throws IOException {
    boolean inContainer = read(ofProcess, RESIDENT_AT) + bytes / pageBytes < mostPages;
    return inContainer && read(ofNode, AVAILABLE_AT) - bytes / 1024 > leastAvailableKib;
  }

  private long read(RandomAccessFile file, int position) throws IOException {
    file.seek(0);
    int length = file.read(text);
    int passed = 0;
    long number = 0;
    for (int index = 0; index < length && passed <= position; index++) {
      if (Character.isDigit(text[index]) && passed == position) {
        number = number * 10 + text[index] - '0';
      } else if (index > 0 && Character.isDigit(text[index - 1])
          && !Character.isDigit(text[index])) {
        passed++;
      }
    }
    return number;
  }

  @Override
  public void close() throws IOException {
    ofProcess.close();
    ofNode.close();
  }
}
