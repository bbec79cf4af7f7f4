//! Several network faults on one interface.

use faultd_tests::agent::Agent;
use faultd_tests::pod::{DB, WEB};
use faultd_tests::traffic::{IPV4, Stream, binomial_tolerance, round_trip};
use faultd_tests::{assert_near, median, number, snapshot};

use crate::assert_delay;

#[test]
fn eight_delays_add_up_and_leave_in_any_order() {
    let agent = Agent::start();
    let before = snapshot::network(WEB.sandbox_pid);
    // Nested matches, so that each packet meets another set of faults.
    let inject = |index: u16| {
        (
            index,
            agent.inject(&format!(
                "network --pod {} --delay 30ms --for 5m --peer-port 1000-{}",
                WEB.name,
                1000 + index
            )),
        )
    };
    let mut live: Vec<_> = (0..8).map(inject).collect();
    fastrand::Rng::with_seed(4).shuffle(&mut live);
    loop {
        for index in [0, 5] {
            let expected = 30.0 * live.iter().filter(|(widest, _)| *widest >= index).count() as f64;
            assert_delay(
                &format!("port {index} under {live:?}"),
                Stream::between_ports(&WEB, 0, &DB, 1000 + index, IPV4).delay(),
                expected,
            );
        }
        let Some((_, uid)) = live.pop() else { break };
        agent.recover(&uid);
    }
    assert_eq!(snapshot::network(WEB.sandbox_pid), before);
}

#[test]
fn others_and_bystanders_have_no_gap_while_faults_come_and_go() {
    let agent = Agent::start();
    agent.inject(&format!(
        "network --pod {} --delay 80ms --peer-port 1000",
        WEB.name
    ));
    let delayed = Stream::between_ports(&WEB, 0, &DB, 1000, IPV4);
    let bystander = Stream::between_ports(&WEB, 0, &DB, 2000, IPV4);
    let mut seen_by_bystander = None;
    let seen_by_delayed = delayed.during(0.4, || {
        seen_by_bystander = Some(bystander.during(0.1, || {
            for flags in [
                "--delay 40ms --peer-port 900-1100",
                "--partition --peer-port 3000",
                "--loss 50% --protocol icmp",
            ] {
                agent.recover(&agent.inject(&format!("network --pod {} {flags}", WEB.name)));
            }
        }));
    });
    let seen_by_bystander = seen_by_bystander.unwrap();
    assert!(
        seen_by_delayed.lost().is_empty()
            && seen_by_delayed.delays().iter().all(|delay| *delay >= 80.0),
        "{seen_by_delayed:?}"
    );
    assert!(
        seen_by_bystander
            .list
            .iter()
            .map(|(number, _)| *number)
            .eq(0..seen_by_bystander.sent),
        "{seen_by_bystander:?}"
    );
    assert_delay("the bystander", median(&seen_by_bystander.delays()), 0.0);
}

#[test]
fn losses_compound_a_partition_wins_and_shared_drops_are_marked() {
    let agent = Agent::start();
    let inject = |flags: &str| {
        agent.inject(&format!(
            "network --pod {} --protocol udp {flags}",
            WEB.name
        ))
    };
    let first = inject("--loss 50%");
    let second = inject("--loss 50%");
    let stream = Stream::new(&WEB, &DB, IPV4);
    let lost = stream.send(800, 0.0002, 0.05).lost().len() as f64;
    assert_near("lost", lost, 600.0, binomial_tolerance(800.0, 0.75));
    let partition = inject("--partition");
    assert!(stream.send(50, 0.0002, 0.05).list.is_empty());
    agent.recover(&partition);
    agent.recover(&second);
    let counted = agent.recover(&first)["network"].clone();
    assert_eq!(
        ["matchedPackets", "sharedDroppedPackets", "droppedPackets"]
            .map(|name| number(&counted[name])),
        [850.0, lost + 50.0, 0.0]
    );
}

#[test]
fn a_combination_that_cannot_be_exact_is_refused_naming_the_other() {
    let agent = Agent::start();
    let network = format!("network --pod {}", WEB.name);
    let jitter = agent.inject(&format!(
        "{network} --delay 50ms --jitter 1ms --protocol icmp"
    ));
    agent.refuses(
        &format!("inject {network} --delay 9ms --jitter 5ms"),
        "FAILED_PRECONDITION",
        &format!("{jitter} match the same packets, and both have jitter"),
    );
    agent.refuses(
        &format!("inject {network} --rate 1mbit"),
        "FAILED_PRECONDITION",
        &jitter,
    );
    agent.inject(&format!(
        "{network} --delay 9ms --jitter 5ms --protocol udp"
    ));
    assert_delay("the first fault", round_trip(&WEB, &DB, IPV4), 50.0);
}

#[test]
fn removed_rules_do_not_come_back_with_the_next_fault() {
    let agent = Agent::start();
    let first = agent.inject(&format!("network --pod {} --delay 100ms", WEB.name));
    WEB.run("tc qdisc del dev eth0 clsact");
    agent.inject(&format!("network --pod {} --delay 30ms", WEB.name));
    agent.ends(&first, "DISTURBED", 6);
    assert_delay("the second alone", round_trip(&WEB, &DB, IPV4), 30.0);
}
