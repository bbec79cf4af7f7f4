//! A schedule's ticks, counted at the agent.

use faultd_tests::{eventually, pause, text};
use serde_json::json;

use crate::cluster::*;
use crate::operator::Operator;

#[test]
fn each_tick_runs_at_most_once_with_its_history_pruned_or_deleted_and_never_late() {
    let mut operator = Operator::start();
    let spec = json!({
        "schedule": "@every 3s",
        "historyLimit": 1,
        "startingDeadlineSeconds": 2,
        "concurrencyPolicy": "Allow",
        "experiment": delay_on("db", "100ms"),
    });
    apply(&resource("Schedule", "often", spec));
    let ticks = || {
        let records = faultctl("list --pod shop/db -o json").json()["experiments"].clone();
        let names = records.as_array().unwrap().iter().filter_map(|record| {
            record["labels"]["faultd.io/experiment"]
                .as_str()?
                .strip_prefix("shop/often-")?
                .parse()
                .ok()
        });
        names.collect::<Vec<i64>>()
    };
    eventually(60, "three ticks have run", || ticks().len() >= 3);
    assert!(
        get("-n shop experiments -l faultd.io/schedule=often")["items"]
            .as_array()
            .unwrap()
            .len()
            <= 2
    );
    kubectl("-n shop delete experiments -l faultd.io/schedule=often");
    operator.kill();
    let before = ticks().len();
    pause(8.0);
    let _operator = Operator::start();
    eventually(30, "it runs again", || ticks().len() > before);
    let runs = get("-n shop schedule/often")["status"]["runs"].to_string();
    kubectl("-n shop delete schedule often");

    let gaps: Vec<_> = ticks().windows(2).map(|pair| pair[0] - pair[1]).collect();
    assert!(
        gaps.iter().all(|gap| *gap >= 3)
            && gaps.iter().any(|gap| *gap >= 6)
            && runs.contains("startingDeadlineSeconds"),
        "{gaps:?} {runs}"
    );
    apply(&resource(
        "Schedule",
        "never",
        json!({"schedule": "61 * * * *", "experiment": delay_on("db", "1s")}),
    ));
    kubectl("-n shop wait schedule/never --for condition=Valid=False --timeout 20s");
    assert!(
        text(&get("-n shop schedule/never")["status"]["conditions"][0]["message"])
            .contains("five cron fields")
    );
    eventually(30, "its runs are collected", || {
        kubectl("-n shop get experiments -l faultd.io/schedule=often -o name").is_empty()
    });
}
