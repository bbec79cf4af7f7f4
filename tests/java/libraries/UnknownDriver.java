package libraries;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/**
 * A JDBC driver that does nothing, and that no row knows a way to ask for its SQL. In an order's
 * SQL, ~ stands for a blank and ^ for a line's end.
 */
final class UnknownDriver {
  private static String url;
  private static PreparedStatement kept;

  private UnknownDriver() {}

  static String execute(String newUrl, String sql) throws SQLException {
    url = newUrl;
    make(PreparedStatement.class).execute(sql.replace('~', ' ').replace('^', '\n'));
    return "ok";
  }

  static String keep(String sql) throws SQLException {
    kept = make(Connection.class).prepareStatement(sql.replace('~', ' '));
    return "ok";
  }

  static String again() throws SQLException {
    kept.execute();
    return "ok";
  }

  private static <T> T make(Class<T> type) {
    return type.cast(
        Proxy.newProxyInstance(UnknownDriver.class.getClassLoader(), new Class<?>[] {type},
            (self, method, arguments) -> answer(self, method.getName(), arguments)));
  }

  private static Object answer(Object self, String method, Object[] arguments) {
    switch (method) {
      case "prepareStatement":
        return make(PreparedStatement.class);
      case "getConnection":
        return make(Connection.class);
      case "getMetaData":
        return make(DatabaseMetaData.class);
      case "getURL":
        return url;
      case "hashCode":
        return System.identityHashCode(self);
      case "equals":
        return self == arguments[0];
      default:
        return false;
    }
  }
}
