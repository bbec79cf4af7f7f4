//! `jvm-call` on the libraries that Debian lacks. See `java/stand-ins/README.md`.

use faultd_tests::own_jvm::Java;
use serde_json::{Value, json};

use crate::{assert_hits, refs, throwing};

/// The orders are of one class.
#[track_caller]
fn assert_row(library: &str, matchers: Value, class: &str, hit: &[&str], spared: &[&str]) {
    let whole =
        |orders: &[&str]| Vec::from_iter(orders.iter().map(|order| format!("{class} {order}")));
    let [hit, spared] = [hit, spared].map(whole);
    let hit = refs(&hit);
    let spared = refs(&spared);
    assert_hits(
        &Java::start("17", ""),
        &throwing(library, matchers),
        &hit,
        &spared,
    );
}

#[test]
fn dubbo() {
    assert_row(
        "dubbo",
        json!({"side": "consumer", "service": "shop.Cart", "method": "add", "version": "2.0"}),
        "org.apache.dubbo.rpc.protocol.AbstractInvoker",
        &["call add 2.0"],
        &["call add 1.0", "call list 2.0"],
    );
    assert_row(
        "dubbo",
        json!({"side": "provider", "group": "blue", "application": "shop"}),
        "org.apache.dubbo.rpc.proxy.AbstractProxyInvoker",
        &["call add blue"],
        &["call add green"],
    );
}

#[test]
fn jedis() {
    assert_row(
        "jedis",
        json!({"command": "get", "key": "cart:*", "port": "6379"}),
        "redis.clients.jedis.Connection",
        &["send GET cart:1", "sendOld GET cart:1"],
        &["send SET cart:1", "sendOld GET user:1"],
    );
}

#[test]
fn lettuce() {
    assert_row(
        "lettuce",
        json!({"command": "get", "key": "cart:*"}),
        "io.lettuce.core.RedisChannelHandler",
        &["send GET cart:1"],
        &["send SET cart:1", "send GET user:1"],
    );
}

#[test]
fn redisson() {
    assert_row(
        "redisson",
        json!({"command": "get|eval", "key": "cart:*"}),
        "org.redisson.command.CommandAsyncService",
        &["send GET cart:1", "eval cart:1"],
        &["send SET cart:1", "eval user:1"],
    );
}

#[test]
fn kafka() {
    assert_row(
        "kafka",
        json!({"topic": "orders"}),
        "org.apache.kafka.clients.producer.KafkaProducer",
        &["produce orders"],
        &["produce mail"],
    );
    assert_row(
        "kafka",
        json!({"topic": "orders", "group": "billing"}),
        "org.apache.kafka.clients.consumer.KafkaConsumer",
        &["consume orders billing"],
        &["consume mail billing", "consume orders audit"],
    );
}

#[test]
fn rocketmq() {
    assert_row(
        "rocketmq",
        json!({"topic": "orders", "group": "shop"}),
        "org.apache.rocketmq.client.producer.DefaultMQProducer",
        &["produce orders", "produceBatch orders"],
        &["produce mail"],
    );
    assert_row(
        "rocketmq",
        json!({"topic": "orders", "group": "billing"}),
        "org.apache.rocketmq.client.impl.MQClientAPIImpl",
        &["consume billing"],
        &["consume audit"],
    );
}
