package libraries;

import com.zaxxer.hikari.HikariDataSource;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import javax.sql.DataSource;
import org.apache.commons.dbcp2.BasicDataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.h2.tools.Server;

/**
 * JDBC, by the names of its sources: h2, other, postgresql, hikari, wrapped and dbcp. In an order's
 * SQL, ~ stands for a blank.
 */
final class Databases {
  private static final String SCHEMA =
      "create table if not exists orders(id int); create table if not exists items(id int)";

  private static final String REMOTE =
      "mem:remote;MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE;DB_CLOSE_DELAY=-1";
  private static final Map<String, DataSource> SOURCES = new HashMap<>();
  private static final Map<String, PreparedStatement> KEPT = new HashMap<>();

  private Databases() {}

  static String start() throws SQLException, InterruptedException {
    System.setProperty("h2.bindAddress", "127.0.0.1");
    SOURCES.put("h2", h2("shop"));
    SOURCES.put("other", h2("other"));

    // H2 speaks PostgreSQL's protocol to the real driver.
    Server server = Server.createPgServer("-pgPort", "0", "-key", "remote", REMOTE).start();
    DriverManager.getConnection("jdbc:h2:" + REMOTE, "sa", "secret");
    org.postgresql.ds.PGSimpleDataSource postgresql = new org.postgresql.ds.PGSimpleDataSource();
    postgresql.setUrl("jdbc:postgresql://127.0.0.1:" + server.getPort() + "/remote");
    postgresql.setUser("sa");
    postgresql.setPassword("secret");
    SOURCES.put("postgresql", postgresql);

    HikariDataSource hikari = new HikariDataSource();
    hikari.setDataSource(h2("shop"));
    hikari.setPoolName("main");
    hikari.setMaximumPoolSize(3);
    hikari.setConnectionTimeout(250);
    SOURCES.put("hikari", hikari);
    Object wrapper = Proxy.newProxyInstance(Databases.class.getClassLoader(),
        new Class<?>[] {DataSource.class}, (self, method, arguments) -> hikari.getConnection());
    SOURCES.put("wrapped", (DataSource) wrapper);

    BasicDataSource dbcp = new BasicDataSource();
    dbcp.setUrl("jdbc:h2:mem:shop");
    dbcp.setMaxTotal(2);
    dbcp.setMaxWaitMillis(250);
    SOURCES.put("dbcp", dbcp);
    for (String source : SOURCES.keySet()) {
      execute(source, SCHEMA);
      prepared(source, "select 1");
    }
    awaitFull(hikari);
    return "ok";
  }

  /** Hikari opens its other connections on a thread of its own, and a fault would count those. */
  private static void awaitFull(HikariDataSource pool) throws SQLException, InterruptedException {
    for (int tries = 0; tries < 1000; tries++) {
      if (pool.getHikariPoolMXBean().getTotalConnections() == pool.getMaximumPoolSize()) {
        return;
      }
      Thread.sleep(10);
    }
    throw new SQLException("the pool did not fill");
  }

  private static DataSource h2(String name) {
    JdbcDataSource source = new JdbcDataSource();
    source.setURL("jdbc:h2:mem:" + name + ";DB_CLOSE_DELAY=-1");
    return source;
  }

  static String execute(String source, String sql) throws SQLException {
    try (Connection connection = SOURCES.get(source).getConnection();
         Statement statement = connection.createStatement()) {
      statement.execute(sql.replace('~', ' '));
      return "ok";
    }
  }

  static String prepared(String source, String sql) throws SQLException {
    try (Connection connection = SOURCES.get(source).getConnection();
         PreparedStatement statement = connection.prepareStatement(sql.replace('~', ' '))) {
      statement.execute();
      return "ok";
    }
  }

  /** Prepares a statement for {@link #again}. */
  static String keep(String source, String sql) throws SQLException {
    Connection connection = SOURCES.get(source).getConnection();
    KEPT.put(source, connection.prepareStatement(sql.replace('~', ' ')));
    return "ok";
  }

  static String again(String source) throws SQLException {
    KEPT.get(source).execute();
    return "ok";
  }

  static long rows(String table) throws SQLException {
    try (Connection connection = SOURCES.get("h2").getConnection();
         java.sql.ResultSet result =
             connection.createStatement().executeQuery("select count(*) from " + table)) {
      result.next();
      return result.getLong(1);
    }
  }
}
