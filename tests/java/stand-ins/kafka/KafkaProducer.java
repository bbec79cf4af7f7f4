package org.apache.kafka.clients.producer;

/** Kafka's producer. */
final class KafkaProducer {
  public Object send(ProducerRecord record, Callback callback) {
    return "ok";
  }

  static Object produce(String topic) {
    return new KafkaProducer().send(() -> topic, null);
  }

  interface ProducerRecord {
    String topic();
  }

  interface Callback {}
}
