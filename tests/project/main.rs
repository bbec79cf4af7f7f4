//! The places that must name every fault, where the compiler cannot see one missing.

#![cfg(test)]

use std::collections::BTreeSet;

use faultd_proto::catalogue;
use faultd_proto::policy::CLUSTER_FAULTS;
use faultd_tests::command::read;
use faultd_tests::faults::every_fault;
use serde_json::Value;

fn catalogued() -> BTreeSet<String> {
    catalogue::kinds().iter().map(|kind| kind.name.clone()).collect()
}

#[test]
fn every_fault_has_a_crash_test() {
    assert_eq!(BTreeSet::from_iter(every_fault()), catalogued(), "see tests/src/faults.rs");
}

#[test]
fn the_chart_can_disable_every_fault() {
    let schema: Value = read("../deploy/chart/values.schema.json").parse().unwrap();
    let listed = &schema["properties"]["policy"]["properties"]["disabledFaults"]["items"]["enum"];
    let mut expected = catalogued();
    expected.extend(CLUSTER_FAULTS.map(str::to_owned));
    assert_eq!(serde_json::from_value::<BTreeSet<String>>(listed.clone()).unwrap(), expected);
}

#[test]
fn the_manual_describes_every_fault() {
    let page = read("../docs/faults.md");
    for fault in catalogued() {
        assert!(page.contains(&format!("`{fault}`")), "docs/faults.md lacks {fault}");
    }
}
