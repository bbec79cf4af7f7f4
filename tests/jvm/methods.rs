//! `jvm-method`.

use faultd_tests::eventually;
use faultd_tests::own_jvm::{Java, each_java};
use faultd_tests::programs::timed;
use serde_json::{Value, json};

use crate::{assert_hits, on_cart, warm};

#[test]
fn a_method_returns_a_value_of_its_type_and_then_its_own_again() {
    for java in each_java("").map(warm) {
        for (method, value, order, faulted) in [
            ("total", "-1", "lab.Shop total 3", "-1"),
            ("total(int, long, double)", "7", "lab.Shop total 3", "7"),
            ("name", "sold out €", "lab.Cart name", "sold out €"),
            ("name", "\"\"", "lab.Cart name", ""),
            ("name", "null", "lab.Cart name", "null"),
            ("isOpen", "false", "lab.Shop isOpen", "false"),
            ("awkward", "2.25", "lab.Shop awkward 9", "2.25"),
            ("fail", "void", "lab.Cart fail", "null"),
        ] {
            let usual = java.ask(order);
            let injected = java.inject(&on_cart(method, json!({"return": value})));
            assert_eq!(java.ask(order), faulted, "{method}");
            assert_eq!(injected.end().faulted, 1, "{method}");
            assert_eq!(java.ask(order), usual);
        }
    }
}

#[test]
fn before_skips_the_methods_work_and_after_does_not() {
    for java in each_java("").map(warm) {
        for (mut action, answer) in [
            (json!({"return": 99}), "99"),
            (
                json!({"throw-declared": true, "message": "no"}),
                "threw java.io.IOException: no",
            ),
        ] {
            for (is_after, orders) in [(false, "0"), (true, "1")] {
                action["after"] = is_after.into();
                java.ask("lab.Shop empty");
                let injected = java.inject(&on_cart("order", action.clone()));
                assert_eq!(java.ask("lab.Shop order"), answer);
                assert_eq!(java.ask("lab.Shop orders"), orders, "{action}");
                injected.end();
            }
        }
    }
}

#[test]
fn a_hooked_method_keeps_its_own_handlers_locks_and_exceptions() {
    for java in each_java("").map(warm) {
        let orders = [
            "lab.Shop awkward 0",
            "lab.Shop awkward 1",
            "lab.Shop awkward 9",
            "lab.Cart fail",
        ];
        let usual = orders.map(|order| java.ask(order));
        let injected = java.inject(&on_cart("*", json!({"delay": "1ms", "after": true})));
        assert_eq!(orders.map(|order| java.ask(order)), usual);
        let evidence = injected.end();
        // The call that threw by itself never came to its end.
        assert_eq!([evidence.seen, evidence.faulted], [4, 3]);
        assert!(evidence.skipped[0].contains("external() is native"));
    }
}

#[test]
fn an_exception_seems_to_come_from_the_method() {
    for java in each_java("").map(warm) {
        let _injected = java.inject(&on_cart(
            "name",
            json!({"throw": "java.lang.ArithmeticException"}),
        ));
        assert_eq!(java.ask("lab.Shop thrower"), "name");
    }
}

#[test]
fn a_delay_comes_once_though_one_overload_calls_another() {
    for java in each_java("").map(warm) {
        let injected = java.inject(&on_cart("total", json!({"delay": "300ms"})));
        let (answer, seconds) = timed(|| java.ask("lab.Shop total 2"));
        assert!(
            answer == "20" && seconds >= 0.3,
            "{answer} after {seconds} s"
        );
        let evidence = injected.end();
        assert_eq!(
            [evidence.rewritten_methods, evidence.seen, evidence.faulted],
            [2, 1, 1]
        );
        assert!(evidence.places.contains(&"lab.Cart.total(int)".into()));
    }
}

#[test]
fn a_count_or_a_share_of_the_calls_is_hit_also_in_compiled_code() {
    for java in each_java("") {
        assert_eq!(java.ask("lab.Shop wrongTotals 1000000"), "0");
        for (mut choice, least, most) in [
            (json!({"count": 7}), 7.0, 7.0),
            (json!({"skip": 99_990, "step": 5}), 2.0, 2.0),
            (json!({"percent": "10%"}), 9_000.0, 11_000.0),
        ] {
            choice["return"] = 0.into();
            let injected = java.inject(&on_cart("total", choice.clone()));
            let wrong = java.figure("lab.Shop wrongTotals 100000");
            assert!((least..=most).contains(&wrong), "{choice}: {wrong}");
            let evidence = injected.end();
            assert_eq!(
                [evidence.matched as f64, evidence.faulted as f64],
                [100_000.0, wrong]
            );
        }
    }
}

#[test]
fn subclasses_are_hooked_also_if_they_are_loaded_later() {
    for java in each_java("").map(warm) {
        let fault =
            json!({"class": "lab.Priced", "subclasses": true, "method": "total", "return": 1});
        let injected = java.inject(&json!({"jvm-method": fault}));
        assert_eq!(java.ask("lab.Shop total 5"), "1");
        assert_eq!(java.ask("lab.Shop voucher"), "1");
        assert_eq!(injected.end().rewritten_methods, 3);
        assert_eq!(java.ask("lab.Shop voucher"), "-5");
    }
}

#[test]
fn a_class_that_is_not_loaded_is_waited_for_only_if_that_is_allowed() {
    for java in each_java("") {
        let early = on_cart("total", json!({"return": 1, "allow-unloaded": true}));
        let injected = java.inject(&early);
        assert!(injected.summary().contains("0 methods rewritten"));
        assert_eq!(java.ask("lab.Shop total 5"), "1");
        injected.end();
        let absent = json!({"class": "no.Such", "method": "thing", "delay": "1s"});
        java.refuses(&json!({"jvm-method": absent}), "allow-unloaded");
    }
}

#[test]
fn a_method_of_the_jdk_is_hooked_unless_the_hook_runs_on_it() {
    for java in each_java("") {
        java.ask("java.util.UUID randomUUID");
        let on = |class: &str, method: &str| json!({"jvm-method": {"class": class, "method": method, "return": "null"}});
        let injected = java.inject(&on("java.util.UUID", "randomUUID"));
        assert_eq!(java.ask("java.util.UUID randomUUID"), "null");
        injected.end();
        java.refuses(&on("java.lang.ThreadLocal", "get"), "would call itself");
    }
}

#[test]
fn a_fault_that_rewrites_nothing_fails_and_says_what_to_ask_for() {
    let java = warm(Java::start("17", ""));
    java.ask("lab.Shop heir");
    for (class, method, words) in [
        ("lab.Crat", "total", "did you mean lab.Cart?"),
        ("Cart", "total", "did you mean lab.Cart?"),
        ("lab.Shop.Heir", "total", "did you mean lab.Shop$Heir?"),
        (
            "lab.Cart",
            "totla",
            "did you mean total(int), total(int,long,double)?",
        ),
        ("lab.Cart", "total(String)", "did you mean total(int)"),
        ("lab.Shop$Heir", "total", "from lab.Cart; name that class"),
        ("lab.Priced", "total", "is abstract; give subclasses"),
        ("lab.Cart", "external", "is native"),
    ] {
        let fault = json!({"jvm-method": {"class": class, "method": method, "delay": "1s"}});
        java.refuses(&fault, words);
    }
}

#[test]
fn a_value_or_an_exception_that_does_not_fit_is_refused() {
    let java = warm(Java::start("17", ""));
    for (method, action, words) in [
        (
            "total",
            json!({"return": "many"}),
            "returns int, which many is not",
        ),
        ("total", json!({"return": "null"}), "returns int"),
        (
            "total",
            json!({"return": "3000000000"}),
            "a number that fits",
        ),
        ("isOpen", json!({"return": "yes"}), "give true or false"),
        ("empty", json!({"return": 1}), "give void"),
        ("position", json!({"return": "text"}), "give null"),
        (
            "total",
            json!({"throw": "java.io.IOException"}),
            "does not declare java.io.IOException",
        ),
        (
            "order",
            json!({"throw": "java.lang.Exception"}),
            "throw java.io.IOException or",
        ),
        (
            "total",
            json!({"throw": "IOException"}),
            "cannot see a class",
        ),
        (
            "total",
            json!({"throw": "java.lang.String"}),
            "no exception",
        ),
        (
            "total",
            json!({"throw": "java.io.UncheckedIOException"}),
            "no constructor",
        ),
        (
            "total",
            json!({"throw-declared": true}),
            "declares no exception",
        ),
    ] {
        java.refuses(&on_cart(method, action), words);
    }
    let forced = json!({"throw": "java.lang.Exception", "allow-undeclared": true});
    let _injected = java.inject(&on_cart("total", forced));
    assert_eq!(
        java.ask("lab.Shop total 1"),
        "threw java.lang.Exception: injected by faultd"
    );
}

fn throwing_from(class: &str, method: &str, exception: &str) -> Value {
    let class = format!("lab.Oddities${class}");
    let fault = json!({"class": class, "subclasses": true, "method": method, "throw": exception, "allow-unloaded": true});
    json!({"jvm-method": fault})
}

#[test]
fn an_exception_that_names_the_hooked_class_does_not_break_its_loading() {
    for java in each_java("") {
        let injected = java.inject(&throwing_from("Order", "total", "lab.Oddities$Refused"));
        assert!(
            java.ask("lab.Oddities order")
                .contains("Refused: injected by faultd")
        );
        injected.end();
        assert_eq!(java.ask("lab.Oddities order"), "1");
    }
}

#[test]
fn a_class_that_the_fault_kept_from_initialising_is_named_and_the_fault_ends() {
    for java in each_java("") {
        let injected = java.inject(&throwing_from(
            "Settings",
            "read",
            "java.lang.IllegalStateException",
        ));
        assert!(
            java.ask("lab.Oddities setting")
                .contains("ExceptionInInitializerError")
        );
        injected.session.stop().unwrap();
        eventually(10, "it ends", || injected.evidence().restored);
        assert!(injected.summary().contains("Settings failed to initialise"));
    }
}

#[test]
fn a_generic_method_is_hooked_by_its_interfaces_parameters() {
    let java = Java::start("17", "");
    for method in ["accept(Object)", "accept"] {
        let fault = throwing_from("Handler", method, "java.lang.IllegalStateException");
        assert_hits(&java, &fault, &["lab.Oddities consume"], &[]);
    }
}
