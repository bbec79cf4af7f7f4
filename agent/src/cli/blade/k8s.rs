//! `blade create k8s`, and the other verbs on its UIDs. `kubectl-faultd` talks to the cluster.

use std::path::PathBuf;

use faultd_proto::chaosblade::{self, Flags, Mistake, mistake};
use serde::Deserialize;
use serde_json::{Value, json};

use super::notes::{Note, Place};
use super::record::{Invocation, Standing};
use super::{UNKNOWN_UID, failed, helper, uid_reused};

const PROGRAM: &str = "kubectl-faultd";

const UNEXPECTED_STATUS: u32 = 54000;
const K8S_FAILED: u32 = 63061;

/// They say how to reach the cluster, and are no part of the experiment.
const CONNECTION_FLAGS: [&str; 4] = ["kubeconfig", "kubectl-proxy", "token", "waiting-time"];

/// An Experiment, as the other program describes it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Run {
    invocation: Option<Invocation>,
    #[serde(flatten)]
    standing: Standing,
    has_ended: bool,
    statuses: Vec<Value>,
}

fn ask(words: &[&str], flags: &Flags) -> Result<Value, Mistake> {
    // A plugin of kubectl's is on the PATH.
    let program = helper::beside_us(PROGRAM).unwrap_or(PROGRAM.into());
    helper::ask(program, words, flags)
}

pub fn invocation(subject: &str, action: &str, mut flags: Flags) -> Invocation {
    let (_, target) = subject.split_once('-').unwrap_or_default();
    let action = chaosblade::action_name(target, action).unwrap_or(action);
    flags
        .0
        .retain(|name, _| name != "uid" && !CONNECTION_FLAGS.contains(&name.as_str()));
    Invocation {
        command: "k8s".into(),
        subcommand: format!("{subject} {action}"),
        flags: flags.0,
    }
}

pub fn create(uid: &str, subject: &str, action: &str, mut flags: Flags) -> Result<(), Mistake> {
    let mut note = Note::new(uid, invocation(subject, action, flags.clone()));
    let known = Note::of_cluster(uid);
    let earlier = known.as_ref().and_then(|known| known.place.clone());
    if let Some(known) = known {
        if known.invocation != note.invocation {
            return uid_reused(uid);
        }
        note.time = known.time;
    }
    if let Some(place) = &earlier {
        flags.0.insert("cluster".into(), place.cluster.clone());
    }
    let found = ask(&["locate", subject, action], &flags)?;
    // The UID is spent only in that namespace.
    if earlier
        .as_ref()
        .is_some_and(|place| found["namespace"] != place.namespace)
    {
        return uid_reused(uid);
    }
    let file = flags.0.get("kubeconfig").map(PathBuf::from);
    let file = file.or_else(|| std::env::var_os("KUBECONFIG").map(PathBuf::from));
    note.place = Some(Place {
        cluster: found["cluster"].as_str().unwrap_or_default().to_owned(),
        namespace: found["namespace"].as_str().unwrap_or_default().to_owned(),
        kubeconfig: file.and_then(|file| file.canonicalize().ok()),
        proxy: flags.0.get("kubectl-proxy").cloned(),
    });
    // First, so that `destroy` finds it whatever becomes of this process.
    note.write()?;
    let made = ask(&["create", subject, action], &flags)?;
    let Some(refusal) = made["refusal"].as_str() else {
        return Ok(());
    };
    // Nothing was made, so the UID is still free.
    if earlier.is_none() {
        note.remove();
    }
    mistake(K8S_FAILED, refusal)
}

/// `None` if the cluster has no such Experiment.
fn find(
    verb: &str,
    uid: &str,
    note: Option<&Note>,
    mut flags: Flags,
) -> Result<Option<Run>, Mistake> {
    flags.0.insert("uid".into(), uid.into());
    if let Some(place) = note.and_then(|note| note.place.clone()) {
        let has_own_way = ["kubeconfig", "kubectl-proxy"]
            .iter()
            .any(|name| flags.0.contains_key(*name));
        if !has_own_way {
            let file = place
                .kubeconfig
                .map(|file| file.to_string_lossy().into_owned());
            flags
                .0
                .extend(file.map(|file| ("kubeconfig".to_owned(), file)));
            flags
                .0
                .extend(place.proxy.map(|url| ("kubectl-proxy".to_owned(), url)));
        }
        flags.0.insert("cluster".into(), place.cluster);
        flags.0.insert("namespace".into(), place.namespace);
    }
    let mut run: Option<Run> = serde_json::from_value(ask(&[verb], &flags)?).map_err(failed)?;
    // The cluster's has whole seconds, which would put a list out of order.
    if let (Some(run), Some(note)) = (&mut run, note) {
        run.standing.create_time.clone_from(&note.time);
    }
    Ok(run)
}

fn unknown<T>(uid: &str) -> Result<T, Mistake> {
    mistake(
        UNKNOWN_UID,
        format!("no Experiment has the UID {uid}; give its --kubeconfig and --namespace"),
    )
}

/// For a UID that another machine has made.
pub fn status(uid: &str, flags: Flags) -> Result<Value, Mistake> {
    match find("status", uid, None, flags)? {
        Some(run) => Ok(run
            .invocation
            .unwrap_or_default()
            .status(uid, &run.standing)),
        None => unknown(uid),
    }
}

fn remember_end(note: &mut Note, run: &Run) {
    if run.has_ended && note.ended.is_none() {
        note.ended = Some(run.standing.clone());
        // It only spares a question later.
        let _ = note.write();
    }
}

pub fn standing(note: &mut Note, is_starting: bool, flags: Flags) -> Result<Standing, Mistake> {
    if let Some(ended) = &note.ended {
        return Ok(ended.clone());
    }
    let Some(run) = find("status", &note.uid, Some(note), flags)? else {
        return Ok(note.standing(is_starting));
    };
    remember_end(note, &run);
    Ok(run.standing)
}

/// For any note. A cluster that cannot be asked does not keep the other entries from showing.
pub fn standing_for_a_list(note: &mut Note, is_starting: bool) -> Standing {
    if note.place.is_none() {
        return note.standing(is_starting);
    }
    standing(note, is_starting, Flags::default()).unwrap_or_else(|mistake| Standing {
        status: "Unknown".into(),
        error: mistake.message,
        ..note.standing(is_starting)
    })
}

pub fn destroy(uid: &str, note: Option<Note>, flags: Flags) -> Result<Value, Mistake> {
    match (find("destroy", uid, note.as_ref(), flags)?, note) {
        (Some(run), note) => {
            if let Some(mut note) = note.filter(|note| note.place.is_some()) {
                remember_end(&mut note, &run);
            }
            Ok(run.invocation.unwrap_or_default().model())
        }
        (None, Some(note)) if note.invocation.command == "k8s" => Ok(note.invocation.model()),
        (None, _) => unknown(uid),
    }
}

/// Succeeds if the experiment is where `operation` would have taken it.
pub fn query(operation: &str, uid: &str, flags: Flags) -> Result<Value, Mistake> {
    let note = Note::read(uid);
    let Some(run) = find("status", uid, note.as_ref(), flags)? else {
        if operation == "destroy" {
            let gone = json!({"id": uid, "state": "Destroyed", "success": true});
            return Ok(json!({"uid": uid, "success": true, "error": "", "statuses": [gone]}));
        }
        let refusal = note.and_then(|note| note.error);
        return mistake(
            K8S_FAILED,
            refusal.unwrap_or(format!("no Experiment has the UID {uid}")),
        );
    };
    let Standing { status, error, .. } = run.standing;
    let is_there = match operation {
        "create" => status == "Success",
        _ => run.has_ended,
    };
    if !is_there {
        let cause = if error.is_empty() {
            error
        } else {
            format!(": {error}")
        };
        return mistake(UNEXPECTED_STATUS, format!("its status is {status}{cause}"));
    }
    Ok(json!({"uid": uid, "success": true, "error": "", "statuses": run.statuses}))
}
