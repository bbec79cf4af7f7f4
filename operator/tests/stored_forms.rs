//! Statuses as each release stored them, with every field set.

#![cfg(test)]

use faultd_operator::resources::{control, experiment, schedule, workflow};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

fn assert_kept_whole<Status: Serialize + DeserializeOwned>(kind: &str) {
    let released: Value = include_str!("golden/statuses-0.1.0.json").parse().unwrap();
    let status = Status::deserialize(&released[kind]).unwrap();
    assert_eq!(
        serde_json::to_value(status).unwrap(),
        released[kind],
        "{kind}"
    );
}

#[test]
fn every_released_status_is_read_and_written_back_whole() {
    assert_kept_whole::<experiment::Status>("experiment");
    assert_kept_whole::<workflow::Status>("workflow");
    assert_kept_whole::<schedule::Status>("schedule");
    assert_kept_whole::<control::Status>("control");
}
