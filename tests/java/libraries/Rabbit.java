package libraries;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.impl.AMQConnection;
import com.rabbitmq.client.impl.ChannelN;
import com.rabbitmq.client.impl.ConsumerWorkService;
import com.rabbitmq.client.impl.FrameHandler;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** RabbitMQ's client with no broker: its frames are only counted. */
final class Rabbit {
  private static final AtomicInteger FRAMES = new AtomicInteger();
  private static Channel channel;

  private Rabbit() {}

  static String start() throws IOException, ReflectiveOperationException {
    Object wire = Proxy.newProxyInstance(Rabbit.class.getClassLoader(),
        new Class<?>[] {FrameHandler.class}, (self, method, arguments) -> FRAMES.incrementAndGet());
    AMQConnection connection =
        new AMQConnection(new ConnectionFactory().params(null), (FrameHandler) wire);
    // Otherwise its handshake with the broker does this.
    Method prepare = AMQConnection.class.getDeclaredMethod("initializeHeartbeatSender");
    prepare.setAccessible(true);
    prepare.invoke(connection);
    channel = new ChannelN(
        connection, 1, new ConsumerWorkService(null, Executors.defaultThreadFactory(), 1));
    return deliver("any", "any");
  }

  static String publish(String exchange, String key) throws IOException {
    int before = FRAMES.get();
    channel.basicPublish(exchange, key, null, new byte[1]);
    return FRAMES.get() > before ? "ok" : "nothing was sent";
  }

  static String deliver(String exchange, String key) throws IOException {
    Envelope envelope = new Envelope(1, false, exchange, key);
    new DefaultConsumer(channel).handleDelivery("tag", envelope, null, new byte[1]);
    return "ok";
  }
}
