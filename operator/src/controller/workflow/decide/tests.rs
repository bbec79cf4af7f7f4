use serde_json::{Value, json};

use super::*;

/// Gives the workflow's newest child each state in turn, at the given second.
fn run(spec: &Value, states: &[(i64, Option<ChildState>)]) -> Status {
    let spec = Spec::parse(spec).unwrap();
    let mut status = Status::default();
    for (second, state) in states {
        let name = status
            .steps
            .last()
            .map(|step| step.child.clone())
            .unwrap_or_default();
        let children = state
            .clone()
            .map(|state| {
                (
                    name,
                    Child {
                        uid: "u".into(),
                        state,
                    },
                )
            })
            .into_iter()
            .collect();
        let facts = Facts {
            now: Timestamp::from_second(*second).unwrap(),
            children,
            ..Facts::default()
        };
        advance(&spec, &mut status, &facts, &mut fastrand::Rng::with_seed(1));
    }
    status
}

#[test]
fn a_finally_step_that_may_fail_still_raises_the_alarm() {
    let wait = json!({"name": "wait", "templateType": "Suspend", "deadline": "1s"});
    let unmute = json!({
        "name": "unmute",
        "templateType": "Task",
        "continueOnFailure": true,
        "task": {"container": {"image": "x"}},
    });
    let spec = json!({"entry": "wait", "finally": ["unmute"], "templates": [wait, unmute]});
    let failed = ChildState::Exited {
        code: 1,
        stdout: String::new(),
    };
    let status = run(
        &spec,
        &[
            (0, None),
            (1, None),
            (2, Some(ChildState::Gated)),
            (3, Some(failed)),
        ],
    );
    assert!(
        status.progress.phase == Phase::Completed && status.progress.holds("FinallyFailed"),
        "{status:#?}"
    );
}

#[test]
fn an_experiment_step_that_had_not_started_by_its_deadline_fails() {
    let kill = json!({
        "name": "kill",
        "templateType": "Experiment",
        "deadline": "30s",
        "experiment": {"selector": {"pods": {}}, "fault": {"podDelete": {}}},
    });
    let status = run(
        &json!({"entry": "kill", "templates": [kill]}),
        &[(0, None), (31, None)],
    );
    assert_eq!(status.progress.phase, Phase::Failed);
}
