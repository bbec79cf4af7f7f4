//! `jvm-call` on the real libraries that Debian has, apart from JDBC.

use std::net::Ipv4Addr;

use faultd_tests::own_jvm::{Java, each_java};
use faultd_tests::programs::{ask, timed};
use serde_json::json;

use crate::{assert_hits, refs, throwing};

/// The status of the answer.
fn request(port: u16, line: &str) -> String {
    let answer = ask(
        (Ipv4Addr::LOCALHOST.into(), port),
        &format!("{line} HTTP/1.0\r\n\r\n"),
    );
    answer.split(' ').nth(1).unwrap().to_owned()
}

#[test]
fn a_servlet_is_matched_in_each_container() {
    for java in each_java("") {
        let mut starts = vec!["libraries.Servlets jetty", "libraries.Servlets spring"];
        if java.version != "8" {
            starts.push("libraries.Servlets$InTomcat start");
        }
        let started = starts.iter().map(|order| java.ask(order));
        let ports: Vec<u16> = started.map(|port| port.parse().expect(&port)).collect();
        let statuses = |line| Vec::from_iter(ports.iter().map(|port| request(*port, line)));
        let all = |status| vec![status; ports.len()];
        let matchers = json!({"method": "get", "path": "/cart/*", "query": "*who=a b*"});
        let line = "GET /cart/1?n=2&who=a%20b";
        assert_eq!(statuses(line), all("200"));

        let injected = java.inject(&throwing("servlet", matchers));
        assert_eq!(statuses(line), all("500"));
        for other in ["POST /cart/1?who=a+b", "GET /health?who=a+b", "GET /cart/1"] {
            assert_eq!(statuses(other), all("200"), "{other}");
        }
        let evidence = injected.end();
        assert_eq!(
            [evidence.faulted, evidence.unreadable],
            [ports.len() as u64, 0]
        );
        assert_eq!(statuses(line), all("200"));
    }
}

#[test]
fn each_http_client_is_matched_by_its_url() {
    for java in each_java("") {
        let port = java.ask("libraries.HttpClients start");
        let mut clients = vec![
            "httpclient3",
            "httpclient4",
            "okhttp",
            "resttemplate",
            "urlconnection",
        ];
        // Debian builds HttpClient 5 for a later Java.
        if java.version != "8" {
            clients.extend(["httpclient5", "jdk"]);
        }
        let orders = |path: &str| {
            let order = |client: &&str| format!("libraries.HttpClients {client} {path}");
            Vec::from_iter(clients.iter().map(order))
        };
        let [hit, spared] = ["/pay?card=1", "/other"].map(orders);
        let hit = refs(&hit);
        let spared = refs(&spared);
        let by_url = json!({"url": format!("http://127.0.0.1:{port}/pay"), "method": "GET"});
        assert_hits(&java, &throwing("http", by_url), &hit, &spared);
        let by_parts = json!({"client": "okhttp", "host": "127.*", "port": port, "path": "/pay"});
        assert_hits(&java, &throwing("http", by_parts), &hit[2..3], &hit[..2]);
    }
}

#[test]
fn a_request_that_passes_two_clients_is_delayed_once() {
    let java = Java::start("17", "");
    java.ask("libraries.HttpClients start");
    let orders =
        ["resttemplate", "urlconnection"].map(|client| format!("libraries.HttpClients {client} /"));
    java.ask(&orders[0]);
    let injected = java.inject(&json!({"jvm-call": {"library": "http", "delay": "200ms"}}));
    for order in &orders {
        let (status, seconds) = timed(|| java.ask(order));
        assert!(
            status == "200" && seconds >= 0.2,
            "{status} after {seconds} s"
        );
    }
    assert_eq!(injected.end().faulted, 2);

    // RestTemplate declares no such exception, so it comes from beneath, as a real one would.
    let timeout = json!({"library": "http", "throw": "java.net.SocketTimeoutException"});
    let _injected = java.inject(&json!({"jvm-call": timeout}));
    let served = java.ask("libraries.HttpClients served");
    assert!(java.ask(&orders[0]).contains("ResourceAccessException"));
    assert_eq!(java.ask("libraries.HttpClients served"), served);
}

#[test]
fn grpc_is_matched_on_either_side() {
    for java in each_java("") {
        assert_eq!(java.ask("libraries.Grpc start"), "ok");
        let [add, list] = ["libraries.Grpc call Add", "libraries.Grpc call List"];
        let client = json!({"side": "client", "service": "shop.Cart", "method": "Add"});
        assert_hits(&java, &throwing("grpc", client), &[add], &[list]);
        let injected = java.inject(&throwing(
            "grpc",
            json!({"side": "server", "method": "Add"}),
        ));
        assert!(java.ask(add).contains("StatusRuntimeException"));
        assert_eq!(java.ask(list), "ok");
        assert_eq!(injected.end().faulted, 1);
    }
}

#[test]
fn rabbitmq_is_matched_by_exchange_and_key() {
    for java in each_java("") {
        assert_eq!(java.ask("libraries.Rabbit start"), "ok");
        let publish = "libraries.Rabbit publish shop order.new";
        let deliver = "libraries.Rabbit deliver shop order.new";
        let others = [
            "libraries.Rabbit publish shop mail",
            "libraries.Rabbit deliver bank order.new",
        ];
        let matchers = json!({"exchange": "shop", "routing-key": "order.*"});
        assert_hits(
            &java,
            &throwing("rabbitmq", matchers),
            &[publish, deliver],
            &others,
        );
        assert_hits(
            &java,
            &throwing("rabbitmq", json!({"side": "consumer"})),
            &[deliver],
            &[publish],
        );
    }
}

#[test]
fn mongodb_is_matched_by_collection_and_operation() {
    for java in each_java("") {
        assert_eq!(java.ask("libraries.Mongo start"), "ok");
        let matchers = json!({"database": "shop", "collection": "orders", "operation": "insert*"});
        let others = [
            "libraries.Mongo insert shop items",
            "libraries.Mongo find shop orders",
        ];
        assert_hits(
            &java,
            &throwing("mongodb", matchers),
            &["libraries.Mongo insert shop orders"],
            &others,
        );
    }
}

#[test]
fn zookeeper_is_matched_by_path_and_loses_its_connection() {
    for java in each_java("") {
        assert_eq!(java.ask("libraries.Zoo start"), "ok");
        let [locks, other] = [
            "libraries.Zoo exists /locks/a",
            "libraries.Zoo exists /config",
        ];
        let matchers = json!({"path": "/locks/*", "operation": "exists"});
        assert_hits(&java, &throwing("zookeeper", matchers), &[locks], &[other]);
        let loss = "org.apache.zookeeper.KeeperException$ConnectionLossException";
        let _injected = java.inject(&json!({"jvm-call": {"library": "zookeeper", "throw": loss}}));
        assert!(java.ask(other).contains(loss));
    }
}

#[test]
fn each_logger_is_slowed_down_by_its_name() {
    for java in each_java("") {
        assert_eq!(java.ask("libraries.Loggers start"), "ok");
        let matchers = json!({"logger": "audit", "level": "error|severe"});
        let call = json!({"library": "log", "match": matchers, "delay": "100ms"});
        let injected = java.inject(&json!({"jvm-call": call}));
        for framework in ["log4j2", "logback", "jul"] {
            let (_, seconds) = timed(|| java.ask(&format!("libraries.Loggers {framework} audit")));
            assert!(seconds >= 0.1, "{framework}");
            java.ask(&format!("libraries.Loggers {framework} other"));
        }
        let evidence = injected.end();
        assert_eq!([evidence.seen, evidence.faulted], [6, 3]);
    }
}

#[test]
fn a_library_that_the_jvm_does_not_use_fails() {
    let java = Java::start("17", "");
    java.refuses(
        &throwing("kafka", json!({"topic": "a"})),
        "has loaded no class of kafka",
    );
}
