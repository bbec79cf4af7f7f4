package org.apache.rocketmq.client.impl;

/** Where RocketMQ's consumers pull. */
final class MQClientAPIImpl {
  public Object pullMessage(String address, PullMessageRequestHeader header, long timeout) {
    return "ok";
  }

  static Object consume(String group) {
    return new MQClientAPIImpl().pullMessage("", () -> group, 0);
  }

  interface PullMessageRequestHeader {
    String getConsumerGroup();

    default String getTopic() {
      return "orders";
    }
  }
}
