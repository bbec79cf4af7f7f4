//! `jvm-call` on JDBC and on pools. Debian's H2 does not load on Java 8.

use faultd_tests::eventually;
use faultd_tests::own_jvm::{Java, VERSIONS};
use serde_json::json;

use crate::{assert_hits, refs, throwing};

fn started(java: Java) -> Java {
    assert_eq!(java.ask("libraries.Databases start"), "ok");
    java
}

fn order(way: &str, source: &str, sql: &str) -> String {
    format!(
        "libraries.Databases {way} {source} {}",
        sql.replace(' ', "~")
    )
}

#[test]
fn a_statement_is_matched_by_its_table_and_kind_in_each_driver_and_pool() {
    for java in VERSIONS[1..]
        .iter()
        .map(|version| started(Java::start(version, "")))
    {
        let mut hit = Vec::new();
        let mut spared = Vec::new();
        for source in ["h2", "postgresql", "hikari", "dbcp"] {
            for way in ["execute", "prepared"] {
                hit.push(order(way, source, "insert into orders values (1)"));
                spared.push(order(way, source, "insert into items values (1)"));
                spared.push(order(way, source, "select * from orders"));
            }
        }
        let fault = throwing(
            "jdbc",
            json!({"table": "ORDERS", "statement": "update|insert"}),
        );
        assert_hits(&java, &fault, &refs(&hit), &refs(&spared));
    }
}

#[test]
fn a_statement_is_matched_by_its_database() {
    let java = started(Java::start("17", ""));
    let [h2, other, postgresql] =
        ["h2", "other", "postgresql"].map(|source| order("execute", source, "select 1"));
    assert_hits(
        &java,
        &throwing("jdbc", json!({"database": "shop"})),
        &[&h2],
        &[&other, &postgresql],
    );
    let remote = json!({"driver": "postgresql", "host": "127.0.0.1", "database": "remote"});
    assert_hits(&java, &throwing("jdbc", remote), &[&postgresql], &[&h2]);
}

#[test]
fn tables_and_kinds_are_found_in_sql_as_people_write_it() {
    let java = started(Java::start("17", ""));
    let orders = |all: &[&str]| Vec::from_iter(all.iter().map(|sql| order("execute", "h2", sql)));
    let hit = orders(&[
        "SELECT * FROM PUBLIC.ORDERS",
        "select * from items i, \"ORDERS\" o where o.id = i.id",
        "select * from items i left join orders o on o.id = i.id",
        "select * from items i join items j on i.id = j.id, orders",
        "/* from items */ update orders set id = 2",
        "delete from items where id in (select id from orders)",
        "with few as (select * from orders) select * from few",
        "merge into orders key (id) values (1)",
        "truncate table orders",
        "select * from (orders o join items i on o.id = i.id)",
        "delete orders where id = 0",
    ]);
    let spared = orders(&[
        "select 'from orders' from items",
        "select id as orders from items -- from orders",
        "select id, 1 as orders from items order by id, orders",
        "select extract(year from orders) from (select current_date as orders)",
        "select * from (select id as orders from items) where 1 is distinct from orders",
    ]);
    assert_hits(
        &java,
        &throwing("jdbc", json!({"table": "orders"})),
        &refs(&hit),
        &refs(&spared),
    );

    let hit = orders(&[
        "(select 1)",
        "with a as (select 1 as b) select * from a",
        "/* x */ SELECT 1",
    ]);
    let spared = orders(&["insert into items select id from orders"]);
    assert_hits(
        &java,
        &throwing("jdbc", json!({"statement": "select"})),
        &refs(&hit),
        &refs(&spared),
    );
}

#[test]
fn a_statement_that_was_prepared_before_the_fault_is_matched() {
    let java = started(Java::start("17", ""));
    let sources = ["h2", "postgresql", "hikari"];
    for source in sources {
        assert_eq!(
            java.ask(&order("keep", source, "select * from orders")),
            "ok"
        );
    }
    let again = sources.map(|source| format!("libraries.Databases again {source}"));
    assert_hits(
        &java,
        &throwing("jdbc", json!({"table": "orders"})),
        &refs(&again),
        &[],
    );
}

#[test]
fn a_matcher_that_cannot_be_read_hits_nothing_and_is_counted() {
    let java = started(Java::start("17", ""));
    let keep = "libraries.UnknownDriver keep select~*~from~orders";
    let again = "libraries.UnknownDriver again";
    java.ask(keep);
    let injected = java.inject(&throwing("jdbc", json!({"table": "orders"})));
    assert_eq!(java.ask(again), "ok");
    // What is prepared during the fault is known in any driver.
    java.ask(keep);
    assert!(java.ask(again).contains("injected by faultd"));
    let evidence = injected.end();
    assert_eq!(
        [evidence.seen, evidence.unreadable, evidence.faulted],
        [2, 1, 1]
    );
}

#[test]
fn a_write_can_succeed_and_then_seem_to_fail() {
    let java = started(Java::start("17", ""));
    let call = json!({
        "library": "jdbc",
        "match": {"statement": "insert"},
        "throw": "java.sql.SQLTimeoutException",
        "after": true,
    });
    let _injected = java.inject(&json!({"jvm-call": call}));
    let answer = java.ask(&order(
        "prepared",
        "hikari",
        "insert into orders values (1)",
    ));
    assert_eq!(
        answer,
        "threw java.sql.SQLTimeoutException: injected by faultd"
    );
    assert_eq!(java.ask("libraries.Databases rows orders"), "1");
}

#[test]
fn a_regular_expression_matches_exactly_and_cannot_hold_the_caller() {
    let java = started(Java::start("17", ""));
    let matching = |regex: &str| {
        let mut fault = throwing("jdbc", json!(null));
        let call = fault["jvm-call"].as_object_mut().unwrap();
        call.remove("match");
        call.insert("match-regex".into(), json!({"sql": regex}));
        fault
    };
    let [one, upper] = ["select 1", "SELECT 1"].map(|sql| order("execute", "h2", sql));
    assert_hits(&java, &matching(r"select \d"), &[&one], &[&upper]);
    java.refuses(&matching("("), "no regular expression");
    let injected = java.inject(&matching("select '(.*a){20}b"));
    let long = order("execute", "h2", &format!("select '{}'", "a".repeat(80)));
    assert_eq!(java.ask(&long), "ok");
    assert_eq!(injected.end().unreadable, 1);
}

#[test]
fn a_pool_fails_to_lend_or_runs_dry_and_gets_all_back() {
    for java in VERSIONS[1..]
        .iter()
        .map(|version| started(Java::start(version, "")))
    {
        let [hikari, dbcp, plain] =
            ["wrapped", "dbcp", "h2"].map(|source| order("execute", source, "select 1"));
        assert_hits(
            &java,
            &throwing("pool", json!({"name": "main"})),
            &[&hikari],
            &[],
        );
        assert_hits(
            &java,
            &throwing("pool", json!({"class": "*dbcp2*"})),
            &[&dbcp],
            &[&hikari],
        );

        let injected = java.inject(&json!({"jvm-call": {"library": "pool", "exhaust": true}}));
        for order in [&hikari, &dbcp, &plain] {
            java.ask(order);
        }
        eventually(10, "all are borrowed", || {
            injected.evidence().connections == 5
        });
        assert!(java.ask(&hikari).contains("Connection is not available"));
        assert!(java.ask(&dbcp).contains("Timeout waiting for idle object"));
        assert_eq!(java.ask(&plain), "ok");
        injected.end();
        assert_eq!([java.ask(&hikari), java.ask(&dbcp)], ["ok"; 2]);
    }
}

/// H2 takes none of these, so they go to a driver that does nothing.
#[test]
fn other_dialects_and_drivers_are_read() {
    let java = Java::start("17", "");
    let run = |url: &str, sql: &str| {
        format!(
            "libraries.UnknownDriver execute {url} {}",
            sql.replace(' ', "~")
        )
    };
    let hit = [
        r"select 'it\'s' from orders",
        r"select 'C:\' from `orders`",
        "select * from [dbo].[orders]",
    ];
    let spared = [
        r"update notes set t = 'it\'s from orders'",
        "# from orders^select 1 from items",
    ];
    let [hit, spared] =
        [&hit[..], &spared].map(|all| Vec::from_iter(all.iter().map(|sql| run("jdbc:x:", sql))));
    assert_hits(
        &java,
        &throwing("jdbc", json!({"table": "orders"})),
        &refs(&hit),
        &refs(&spared),
    );

    let hit = [
        "jdbc:mysql://user:secret@db:3307,other:3306/shop?useSSL=false",
        "jdbc:sqlserver://db:3307;encrypt=true;databaseName=shop",
        "jdbc:db2://db:3307/shop:user=x;",
        "jdbc:oracle:thin:@db:3307:shop",
        "jdbc:oracle:thin:@//db:3307/shop",
        "jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(HOST=db)(PORT=3307))(CONNECT_DATA=(SID=shop)))",
    ];
    let spared = [
        "jdbc:mysql://db/shop",
        "jdbc:mysql://db:3307",
        "jdbc:mysql://other:3307/shop",
    ];
    let [hit, spared] =
        [&hit[..], &spared].map(|all| Vec::from_iter(all.iter().map(|url| run(url, "select 1"))));
    let matchers = json!({"host": "db", "port": "3307", "database": "shop"});
    assert_hits(
        &java,
        &throwing("jdbc", matchers),
        &refs(&hit),
        &refs(&spared),
    );
}
