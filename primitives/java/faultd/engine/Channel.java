package faultd.engine;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

/**
 * The unlinked file that the agent and the engine share. Its layout is described in channel.rs.
 *
 * <p>Once it is open it allocates nothing, so it works when the heap is full. It is not mapped,
 * because Java cannot unmap a file, and a mapping could crash the JVM when the disk fails.
 */
final class Channel {
  static final long WAIT = 0;
  static final long ARM = 1;
  static final long STOP = 2;
  static final long LEAVE = 3;

  private static final int ORDER_AT = 0;
  private static final int DEADLINE_AT = 8;
  private static final int STATUS_AT = 64;
  private static final int REQUEST_AT = 8192;

  private final RandomAccessFile file;
  private final ByteBuffer word = ByteBuffer.allocate(Long.BYTES);
  private final ByteBuffer status = ByteBuffer.allocate(Status.SIZE);
  private final byte[] published = new byte[Status.SIZE];

  Channel(String path) throws IOException {
    file = new RandomAccessFile(path, "rw");
    // The agent has given up and removed it, and opening it has made a new one.
    if (file.length() < REQUEST_AT) {
      file.close();
      Files.delete(Paths.get(path));
      throw new IOException("the fault was withdrawn");
    }
  }

  Request request() throws IOException {
    byte[] bytes = new byte[(int) file.length() - REQUEST_AT];
    file.seek(REQUEST_AT);
    file.readFully(bytes);
    return Request.parse(new String(bytes, StandardCharsets.UTF_8));
  }

  /** An agent that cannot be heard could not end the fault either, so that counts as an order. */
  long order() {
    try {
      return read(ORDER_AT);
    } catch (IOException | OutOfMemoryError unheard) {
      return STOP;
    }
  }

  long deadline() throws IOException {
    return read(DEADLINE_AT);
  }

  private long read(int position) throws IOException {
    file.seek(position);
    file.readFully(word.array());
    return word.getLong(0);
  }

  void publish(Status news) throws IOException {
    int length = news.encode(status);
    if (!Arrays.equals(status.array(), published)) {
      file.seek(STATUS_AT);
      file.write(status.array(), 0, length);
      System.arraycopy(status.array(), 0, published, 0, length);
    }
  }

  void close() throws IOException {
    file.close();
  }
}
