//! The engine inside real JVMs of three versions, which these tests start themselves. What needs
//! an agent, a container or a crash is in `node/jvm/`.

#![cfg(test)]

mod attach;
mod endings;
mod jdbc;
mod libraries;
mod methods;
mod pressure;
mod stand_ins;

use faultd_tests::own_jvm::Java;
use serde_json::{Value, json};

/// A fault on a method of `lab.Cart`, with further settings.
fn on_cart(method: &str, mut settings: Value) -> Value {
    settings["class"] = "lab.Cart".into();
    settings["method"] = method.into();
    json!({"jvm-method": settings})
}

/// The class is loaded by then, as it is in a service that has been running.
fn warm(java: Java) -> Java {
    assert_eq!(java.ask("lab.Shop total 1"), "10");
    java
}

fn throwing(library: &str, matchers: Value) -> Value {
    let exception = "java.lang.IllegalStateException";
    json!({"jvm-call": {"library": library, "match": matchers, "throw": exception}})
}

fn refs(orders: &[String]) -> Vec<&str> {
    orders.iter().map(String::as_str).collect()
}

/// The fault hits each of the first orders once, and none of the others, and then it is gone.
#[track_caller]
fn assert_hits(java: &Java, fault: &Value, hit: &[&str], spared: &[&str]) {
    let usual: Vec<_> = [hit, spared]
        .concat()
        .iter()
        .map(|order| java.ask(order))
        .collect();
    assert!(
        usual.iter().all(|answer| !answer.starts_with("threw")),
        "{usual:#?}"
    );
    let injected = java.inject(fault);
    for order in hit {
        let answer = java.ask(order);
        assert!(
            answer.contains("injected by faultd"),
            "{fault}: {order} gave {answer}"
        );
    }
    for (order, usual) in spared.iter().zip(&usual[hit.len()..]) {
        assert_eq!(java.ask(order), *usual, "{fault}: {order}");
    }
    let evidence = injected.end();
    assert_eq!(evidence.faulted, hit.len() as u64, "{fault}: {evidence:#?}");
    assert_eq!(evidence.matched, evidence.faulted);
    assert_eq!(evidence.unreadable, 0, "{fault}: {evidence:#?}");
    assert_eq!(java.ask(hit[0]), usual[0]);
}
