//! Runs last, because it takes the chart away.

use faultd_tests::command::run;
use faultd_tests::eventually;

use crate::cluster::*;

#[test]
fn a_fault_outlives_neither_its_deadline_nor_the_uninstall() {
    install();
    let db = address("db");
    faultctl("inject network --pod shop/db --delay 300ms --for 45s").success();
    run("helm uninstall faultd --namespace faultd");
    eventually(40, "the agent's pod is gone", || {
        get("-n faultd pods")["items"]
            .as_array()
            .is_none_or(Vec::is_empty)
    });
    assert!(
        is_delayed(&db),
        "the fault must still be on, or its end proves nothing"
    );
    eventually(50, "the fault ends", || !is_delayed(&db));
    eventually(10, "no process of ours is left", || {
        on_node("pgrep -a faultd").stdout.is_empty()
    });
    assert_eq!(
        on_node("ip -all netns exec ip -br link show type ifb | grep faultd").stdout,
        ""
    );
}

#[test]
fn the_plain_manifests_and_the_examples_pass_the_api_servers_validation() {
    install();
    kubectl(
        "apply --dry-run=server --server-side --force-conflicts -f deploy/manifests -f \
         deploy/examples",
    );
}
