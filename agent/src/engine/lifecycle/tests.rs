//! The transitions, one at a time.

use std::time::SystemTime;

use serde_json::json;

use super::*;

fn at(seconds: u64) -> Now {
    let since_boot = Duration::from_secs(seconds);
    Now {
        since_boot,
        wall: SystemTime::UNIX_EPOCH + since_boot,
    }
}

fn plan(prepares: bool) -> Planned<u8> {
    let mut conduct = Conduct::default();
    conduct.prepares = prepares;
    Planned {
        plan: 1,
        conduct,
        target: ResolvedTarget::default(),
        notes: Vec::new(),
    }
}

/// Planned at second 0, for 10 s, with a lease of 4 s.
fn planned(prepares: bool) -> Entry<u8> {
    let request =
        json!({"uid": "u", "pod": "a/b", "for": "10s", "lease": "4s", "follow": true, "pause": {}});
    let mut entry = Entry::new(
        &faultd_proto::human::parse(&request).unwrap(),
        "test",
        "boot",
        at(0),
    );
    entry.planned(plan(prepares), at(0));
    entry
}

fn active() -> Entry<u8> {
    let mut entry = planned(false);
    entry.applied(Ok(Health::Working.into()), at(0));
    entry
}

fn restarted(entry: &Entry<u8>, boot_id: &str) -> Entry<u8> {
    let mut entry = Entry::from_row(entry.to_row().unwrap()).unwrap();
    entry.adopted("a test", boot_id, at(1));
    entry
}

#[test]
fn the_clock_and_the_lease_start_when_the_preparation_is_over() {
    let mut entry = planned(true);
    entry.check_clock(at(30));
    assert_eq!(entry.ending(), None);
    assert_eq!(entry.record.acted(), Acted::No);

    entry.prepared(2, at(30));
    assert_eq!(entry.deadline(), Duration::from_secs(40));
    assert_eq!(entry.due(), Some(Duration::from_secs(34)));
    assert_eq!(entry.record.deadline, Some(at(40).wall.into()));
    assert_eq!(entry.record.acted(), Acted::Unknown);
}

#[test]
fn a_successors_preparation_does_not_move_the_deadline() {
    let mut entry = active();
    entry.observed(Ok(Health::TargetGone("gone".into()).into()), at(1));
    assert_eq!(entry.phase(), Phase::Following);
    entry.planned(plan(true), at(2));
    assert_eq!(entry.due(), Some(Duration::from_secs(4)));
    entry.prepared(2, at(3));
    assert_eq!(entry.deadline(), Duration::from_secs(10));
}

#[test]
fn the_first_reason_to_end_stands_and_waits_for_the_apply() {
    let mut entry = planned(false);
    entry.stop(Outcome::Halted, "first", "", at(1));
    entry.stop(Outcome::Recovered, "second", "", at(1));
    assert_eq!(
        entry.phase(),
        Phase::Applying {
            ending: Some(Outcome::Halted)
        }
    );
    entry.applied(Ok(Health::Working.into()), at(2));
    assert_eq!(entry.phase(), Phase::Recovering(Outcome::Halted));
    assert_eq!(entry.record.cause, "first");
}

#[test]
fn a_lapsed_lease_is_not_revived() {
    let mut entry = active();
    assert!(entry.renew(at(3)));
    assert!(!entry.renew(at(7)));
    assert_eq!(entry.phase(), Phase::Recovering(Outcome::LeaseLost));
}

#[test]
fn callers_hear_of_a_start_only_if_it_is_stored() {
    for (stored, state) in [(Ok(()), State::Active), (Err("disk"), State::Recovering)] {
        let mut entry = planned(false);
        entry.withhold();
        entry.applied(Ok(Health::Working.into()), at(0));
        assert!(entry.is_being_applied());
        entry.disclose(stored, at(0));
        assert_eq!(entry.told().state(), state);
    }
}

#[test]
fn a_restart_keeps_what_runs_and_ends_what_was_starting() {
    assert_eq!(restarted(&active(), "boot").phase(), Phase::Active);
    let interrupted = Phase::Recovering(Outcome::Interrupted);
    assert_eq!(restarted(&active(), "the next boot").phase(), interrupted);
    for (prepares, acted) in [(true, Acted::No), (false, Acted::Unknown)] {
        let entry = restarted(&planned(prepares), "boot");
        assert_eq!(entry.phase(), interrupted);
        assert_eq!(entry.record.acted(), acted);
        assert!(entry.plan.is_some());
    }
}

#[test]
fn a_fault_is_late_from_the_first_reason_to_end_until_its_effect_is_off() {
    let mut entry = active();
    assert_eq!(entry.lateness(at(3)), Duration::ZERO);
    entry.stop(Outcome::Recovered, "", "", at(1));
    assert_eq!(entry.lateness(at(3)), Duration::from_secs(2));
    entry.undone(
        Undo {
            again_in: Some(Duration::ZERO),
            evidence: None,
        },
        at(3),
    );
    assert_eq!(entry.lateness(at(9)), Duration::ZERO);
}

#[test]
fn evidence_keeps_the_time_at_which_it_was_read() {
    let mut entry = active();
    let evidence = Some(Evidence::default());
    entry.observed(
        Ok(Observation {
            health: Health::Working,
            evidence: evidence.clone(),
        }),
        at(1),
    );
    entry.observed(Err(Error::new(ErrorKind::System, "no answer")), at(2));
    entry.undone(
        Undo {
            again_in: None,
            evidence,
        },
        at(3),
    );
    assert_eq!(entry.record.evidence_time, Some(at(1).wall.into()));
}

#[test]
fn a_successor_that_was_not_hit_says_nothing_of_the_container_before() {
    let mut entry = planned(false);
    entry.applied(Ok(Health::TargetGone("gone".into()).into()), at(0));
    entry.planned(plan(false), at(1));
    entry.withdrawn(Outcome::Failed, "", false, at(1));
    assert_eq!(entry.record.acted(), Acted::Unknown);
}

#[test]
fn a_fault_that_never_acted_has_no_evidence() {
    let mut entry = planned(true);
    entry.withdrawn(Outcome::Failed, "", true, at(0));
    entry.undone(
        Undo {
            again_in: None,
            evidence: Some(Evidence::default()),
        },
        at(0),
    );
    assert_eq!(entry.record.evidence, None);
}
