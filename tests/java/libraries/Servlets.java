package libraries;

import java.io.IOException;
import java.net.InetSocketAddress;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.apache.catalina.Context;
import org.apache.catalina.LifecycleException;
import org.apache.catalina.startup.Tomcat;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.context.support.StaticWebApplicationContext;
import org.springframework.web.servlet.DispatcherServlet;

/** Servlet containers on loopback. Each order starts one, and answers with its port. */
final class Servlets {
  private Servlets() {}

  static int jetty() throws Exception {
    return inJetty(new Hello());
  }

  static int spring() throws Exception {
    StaticWebApplicationContext context = new StaticWebApplicationContext();
    context.registerSingleton("greeter", Greeter.class);
    return inJetty(new DispatcherServlet(context));
  }

  private static int inJetty(HttpServlet servlet) throws Exception {
    Server server = new Server(new InetSocketAddress("127.0.0.1", 0));
    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(new ServletHolder(servlet), "/");
    server.setHandler(context);
    server.start();
    return server.getURI().getPort();
  }

  /** For javax. */
  private static final class Hello extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
      response.getWriter().print("hello");
    }
  }

  /** For Spring. */
  @RestController
  public static final class Greeter {
    @RequestMapping("/**")
    public void greet(HttpServletResponse response) throws IOException {
      response.getWriter().print("hello");
    }
  }

  /** For jakarta. It is apart because Tomcat 10 does not load on Java 8. */
  static final class InTomcat extends jakarta.servlet.http.HttpServlet {
    private static final long serialVersionUID = 1;

    static int start() throws LifecycleException {
      Tomcat tomcat = new Tomcat();
      tomcat.setBaseDir("tomcat");
      tomcat.setPort(0);
      tomcat.getConnector().setProperty("address", "127.0.0.1");
      Context context = tomcat.addContext("", null);
      Tomcat.addServlet(context, "hello", new InTomcat()).addMapping("/");
      tomcat.start();
      return tomcat.getConnector().getLocalPort();
    }

    @Override
    protected void service(jakarta.servlet.http.HttpServletRequest request,
        jakarta.servlet.http.HttpServletResponse response) throws IOException {
      response.getWriter().print("hello");
    }
  }
}
