package lab;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * The program that faults are put on. Each connection brings one line, such as "lab.Shop total 3",
 * which calls that static method. The answer is its result, or "threw" and the exception.
 *
 * <p>With a port it serves a pod. Without, it takes one on loopback, prints that, and exits when
 * its input closes.
 */
public final class Probe {
  private Probe() {}

  public static void main(String[] arguments) throws IOException {
    if (arguments.length > 0) {
      serve(new ServerSocket(Integer.parseInt(arguments[0])));
      return;
    }
    ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    new Thread(() -> serve(server)).start();
    System.out.println("port " + server.getLocalPort());
    System.in.read();
    System.exit(0);
  }

  private static void serve(ServerSocket server) {
    while (true) {
      try {
        new Answerer(server.accept()).start();
      } catch (IOException | OutOfMemoryError failure) {
        // The test sees a connection with no answer, and may try again.
      }
    }
  }

  private static Object call(String[] words) throws Throwable {
    for (Method method : Class.forName(words[0]).getDeclaredMethods()) {
      if (method.getName().equals(words[1])) {
        method.setAccessible(true);
        try {
          return method.invoke(null, (Object[]) Arrays.copyOfRange(words, 2, words.length));
        } catch (InvocationTargetException thrown) {
          throw thrown.getCause();
        }
      }
    }
    throw new NoSuchMethodException(words[1]);
  }

  private static String answer(String order) {
    try {
      return String.valueOf(call(order.split(" ")));
    } catch (Throwable thrown) {
      StringBuilder text = new StringBuilder("threw ").append(thrown);
      for (Throwable cause = thrown.getCause(); cause != null; cause = cause.getCause()) {
        text.append(" from ").append(cause);
      }
      return text.toString();
    }
  }

  private static final class Answerer extends Thread {
    private final Socket socket;

    Answerer(Socket socket) {
      this.socket = socket;
    }

    @Override
    public void run() {
      try (Socket open = socket) {
        String order =
            new BufferedReader(new InputStreamReader(open.getInputStream(), StandardCharsets.UTF_8))
                .readLine();
        if (order != null) {
          open.getOutputStream().write(answer(order).getBytes(StandardCharsets.UTF_8));
        }
      } catch (IOException gone) {
        // The test has stopped waiting.
      }
    }
  }
}
