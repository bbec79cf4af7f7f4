package libraries;

import com.mongodb.MongoClient;
import com.mongodb.MongoClientOptions;
import com.mongodb.MongoTimeoutException;
import com.mongodb.ServerAddress;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import org.bson.Document;

/** MongoDB's driver, with a server that never answers. A call that gets as far as that is "ok". */
final class Mongo {
  private static ServerSocket silent;
  private static MongoClient client;

  private Mongo() {}

  static String start() throws IOException {
    silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    client = new MongoClient(new ServerAddress("127.0.0.1", silent.getLocalPort()),
        MongoClientOptions.builder().serverSelectionTimeout(1).build());
    return insert("any", "any");
  }

  static String insert(String database, String collection) {
    try {
      client.getDatabase(database).getCollection(collection).insertOne(new Document());
      return "it had no server to insert into";
    } catch (MongoTimeoutException expected) {
      return "ok";
    }
  }

  static String find(String database, String collection) {
    client.getDatabase(database).getCollection(collection).find();
    return "ok";
  }
}
