package org.apache.kafka.clients.consumer;

import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;

/** Kafka's consumer since 3.7, which keeps all in a delegate. */
final class KafkaConsumer {
  private final Delegate delegate = new Delegate();

  public Object poll(Duration timeout) {
    return "ok";
  }

  static Object consume(String topic, String group) {
    KafkaConsumer consumer = new KafkaConsumer();
    consumer.delegate.subscriptions = () -> Collections.singleton(topic);
    consumer.delegate.groupId = Optional.of(group);
    return consumer.poll(Duration.ZERO);
  }

  interface SubscriptionState {
    Set<String> subscription();
  }

  private static final class Delegate {
    private SubscriptionState subscriptions;
    private Optional<String> groupId;
  }
}
