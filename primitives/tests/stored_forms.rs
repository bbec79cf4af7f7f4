//! Plans as each release stored them. If this fails, the change strands the faults of an older
//! agent.

#![cfg(test)]

use faultd_primitives::Plan;
use serde_json::Value;

#[test]
fn every_released_plan_is_read_and_written_back_whole() {
    let released = include_str!("golden/plans-0.1.0.jsonl");
    assert_eq!(released.lines().count(), 14);
    for line in released.lines() {
        let stored: Value = line.parse().unwrap();
        let plan: Plan = serde_json::from_str(line).unwrap();
        assert_eq!(serde_json::to_value(&plan).unwrap(), stored);
    }
}
