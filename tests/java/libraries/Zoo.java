package libraries;

import java.io.File;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A ZooKeeper server on loopback, and its client. */
final class Zoo {
  private static ZooKeeper client;

  private Zoo() {}

  static String start() throws IOException, InterruptedException, KeeperException {
    File data = new File("zookeeper");
    ServerCnxnFactory server =
        ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 10);
    server.startup(new ZooKeeperServer(data, data, 2000));
    client = new ZooKeeper("127.0.0.1:" + server.getLocalPort(), 30_000, event -> {});
    return exists("/");
  }

  static String exists(String path) throws InterruptedException, KeeperException {
    client.exists(path, false);
    return "ok";
  }
}
