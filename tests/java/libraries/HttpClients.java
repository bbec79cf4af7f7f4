package libraries;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.atomic.AtomicInteger;
import okhttp3.OkHttpClient;
import org.apache.commons.httpclient.methods.GetMethod;
import org.apache.http.HttpHost;
import org.apache.http.client.methods.HttpGet;
import org.springframework.web.client.RestTemplate;

/** Each order gets a path from a server on loopback, with one client, and gives the status. */
final class HttpClients {
  private static final AtomicInteger SERVED = new AtomicInteger();
  private static String origin;

  private HttpClients() {}

  static int start() throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/", exchange -> {
      SERVED.incrementAndGet();
      exchange.sendResponseHeaders(200, -1);
      exchange.close();
    });
    server.start();
    origin = "http://127.0.0.1:" + server.getAddress().getPort();
    return server.getAddress().getPort();
  }

  static int served() {
    return SERVED.get();
  }

  static int httpclient3(String path) throws IOException {
    return new org.apache.commons.httpclient.HttpClient().executeMethod(
        new GetMethod(origin + path));
  }

  /** With the host apart from the path. */
  static int httpclient4(String path) throws IOException {
    try (org.apache.http.impl.client.CloseableHttpClient client =
             org.apache.http.impl.client.HttpClients.createMinimal()) {
      return client.execute(HttpHost.create(origin), new HttpGet(path))
          .getStatusLine()
          .getStatusCode();
    }
  }

  static int httpclient5(String path) throws IOException {
    try (org.apache.hc.client5.http.impl.classic.CloseableHttpClient client =
             org.apache.hc.client5.http.impl.classic.HttpClients.createDefault()) {
      return client.execute(new org.apache.hc.client5.http.classic.methods.HttpGet(origin + path),
          response -> response.getCode());
    }
  }

  static int okhttp(String path) throws IOException {
    okhttp3.Request request = new okhttp3.Request.Builder().url(origin + path).build();
    try (okhttp3.Response response = new OkHttpClient().newCall(request).execute()) {
      return response.code();
    }
  }

  /** It calls the JDK's old client, so a call passes two hooks. */
  static int resttemplate(String path) {
    return new RestTemplate().getForEntity(origin + path, String.class).getStatusCodeValue();
  }

  static int urlconnection(String path) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection) URI.create(origin + path).toURL().openConnection();
    connection.getInputStream().close();
    connection.getHeaderField("Date");
    return connection.getResponseCode();
  }

  /** By reflection, because this file is compiled for Java 8. */
  static Object jdk(String path) throws ReflectiveOperationException {
    Class<?> client = Class.forName("java.net.http.HttpClient");
    Class<?> request = Class.forName("java.net.http.HttpRequest");
    Class<?> response = Class.forName("java.net.http.HttpResponse");
    Object builder =
        request.getMethod("newBuilder", URI.class).invoke(null, URI.create(origin + path));
    Object built = Class.forName(request.getName() + "$Builder").getMethod("build").invoke(builder);
    Object handler =
        Class.forName(response.getName() + "$BodyHandlers").getMethod("discarding").invoke(null);
    Object answer =
        client.getMethod("send", request, Class.forName(response.getName() + "$BodyHandler"))
            .invoke(client.getMethod("newHttpClient").invoke(null), built, handler);
    return response.getMethod("statusCode").invoke(answer);
  }
}
