package libraries;

import java.lang.reflect.Proxy;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import javax.servlet.ServletRequest;
import javax.servlet.ServletResponse;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletRequestWrapper;
import javax.servlet.http.HttpServletResponse;

/** For the benchmark. Each order gives the nanoseconds of one call, in the best of many rounds. */
final class Costs {
  private static final int ROUNDS = 300;
  private static final int CALLS = 20_000;

  private static volatile int sink;
  private static PreparedStatement statement;

  private Costs() {}

  private interface Call {
    void run() throws Exception;
  }

  private static double nanosOf(Call call) throws Exception {
    long best = Long.MAX_VALUE;
    for (int round = 0; round < ROUNDS; round++) {
      best = Math.min(best, round(call));
    }
    return (double) best / CALLS;
  }

  private static long round(Call call) throws Exception {
    long start = System.nanoTime();
    for (int count = 0; count < CALLS; count++) {
      call.run();
    }
    return System.nanoTime() - start;
  }

  static void work() {
    sink++;
  }

  static double method() throws Exception {
    return nanosOf(Costs::work);
  }

  static double servlet() throws Exception {
    HttpServlet servlet = new Counting();
    ServletRequest request = new HttpServletRequestWrapper(unused(HttpServletRequest.class)) {
      @Override
      public String getRequestURI() {
        return "/cart/1";
      }
    };
    ServletResponse response = unused(HttpServletResponse.class);
    return nanosOf(() -> servlet.service(request, response));
  }

  static double query() throws Exception {
    if (statement == null) {
      statement = DriverManager.getConnection("jdbc:h2:mem:").prepareStatement("select 1");
    }
    return nanosOf(() -> statement.executeQuery().close());
  }

  private static <T> T unused(Class<T> type) {
    return type.cast(Proxy.newProxyInstance(
        Costs.class.getClassLoader(), new Class<?>[] {type}, (self, method, arguments) -> null));
  }

  private static final class Counting extends HttpServlet {
    private static final long serialVersionUID = 1;

    @Override
    protected void service(HttpServletRequest request, HttpServletResponse response) {
      work();
    }
  }
}
