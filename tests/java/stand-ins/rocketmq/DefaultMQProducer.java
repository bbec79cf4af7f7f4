package org.apache.rocketmq.client.producer;

import java.util.Collection;
import java.util.Collections;

/** RocketMQ's producer. */
final class DefaultMQProducer {
  public Object send(Message message) {
    return "ok";
  }

  public Object send(Collection<Message> messages, long timeout) {
    return "ok";
  }

  public String getProducerGroup() {
    return "shop";
  }

  static Object produce(String topic) {
    return new DefaultMQProducer().send(() -> topic);
  }

  static Object produceBatch(String topic) {
    return new DefaultMQProducer().send(Collections.singletonList(() -> topic), 0);
  }

  interface Message {
    String getTopic();
  }
}
