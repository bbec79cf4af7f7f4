package lab;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URL;
import java.util.logging.Logger;

/** The orders that use a library which comes with Java. */
final class Services {
  private static HttpServer server;

  private Services() {}

  static void log() {
    Logger.getLogger("shop").severe("logged");
  }

  /** Gets a path from a server of its own, on port 8080 of a pod's loopback. */
  static synchronized int fetch(String path) throws IOException {
    if (server == null) {
      server = HttpServer.create(new InetSocketAddress("127.0.0.1", 8080), 0);
      server.createContext("/", exchange -> exchange.sendResponseHeaders(200, -1));
      server.start();
    }
    URL url = URI.create("http://127.0.0.1:8080" + path).toURL();
    return ((HttpURLConnection) url.openConnection()).getResponseCode();
  }
}
