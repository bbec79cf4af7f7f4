//! `blade prepare jvm`, `revoke` and `query jvm`. A preparation is a `jvm-attach` experiment, and no
//! fault needs one.

use std::time::Duration;

use faultd_proto::chaosblade::{Flags, MISSING, Mistake, mistake};
use faultd_proto::phrases::{NO_PROCESS, SEVERAL_JVMS};
use faultd_proto::v1::{Experiment, JvmEvidence, Outcome, State, evidence, fault, target};
use faultd_proto::v1::{Fault, JvmSelector};
use serde_json::{Value, json};

use super::line::Subject;
use super::record::{self, Invocation};
use super::{Blade, INVALID};
use crate::cli::connection::Failure;

pub const PREPARE: &str = "prepare";

const NO_SUCH_PROCESS: u32 = 47001;
const PROCESSES_DIFFER: u32 = 47002;
const SEVERAL_PROCESSES: u32 = 47012;

const INJECTING_POLL: Duration = Duration::from_millis(100);

/// With ChaosBlade's codes for a JVM that is not found. It may be named by `pid` and `process` both.
pub fn refusal(failure: Failure, is_named_twice: bool) -> Mistake {
    let Mistake { code, message } = failure.into();
    let code = match code {
        INVALID if is_named_twice && message.contains(NO_PROCESS) => PROCESSES_DIFFER,
        INVALID => NO_SUCH_PROCESS,
        _ if message.contains(SEVERAL_JVMS) => SEVERAL_PROCESSES,
        other => other,
    };
    Mistake { code, message }
}

pub fn is_preparation(record: &Experiment) -> bool {
    record.fault_name() == "jvm-attach"
}

fn acts_in_a_jvm(record: &Experiment) -> bool {
    record.fault_name().starts_with("jvm-")
}

fn figures(record: &Experiment) -> Option<&JvmEvidence> {
    match record.evidence.as_ref()?.kind.as_ref()? {
        evidence::Kind::Jvm(figures) => Some(figures),
        _ => None,
    }
}

fn pid_of(record: &Experiment) -> Option<u32> {
    figures(record).map(|figures| figures.pid)
}

/// `None` for a fault that does not act in a JVM.
pub fn selector_of(fault: &mut Fault) -> Option<&mut JvmSelector> {
    let selector = match fault.kind.as_mut()? {
        fault::Kind::JvmMethod(method) => &mut method.jvm,
        fault::Kind::JvmCall(call) => &mut call.jvm,
        fault::Kind::JvmPressure(pressure) => &mut pressure.jvm,
        fault::Kind::JvmAttach(attach) => &mut attach.jvm,
        _ => return None,
    };
    Some(selector.get_or_insert_default())
}

/// On the host, a PID is the target itself, so that it may be a pod's.
pub fn target_on_host(selector: &mut JvmSelector) -> Result<target::Kind, Mistake> {
    match std::mem::take(&mut selector.process_id) {
        0 if selector.command_line.is_empty() => mistake(MISSING, "less parameter: `process|pid`"),
        0 => Ok(target::Kind::Node(true)),
        pid => Ok(target::Kind::Pid(pid)),
    }
}

fn status_word(preparation: &Experiment) -> &'static str {
    match record::status_word(preparation) {
        "Success" => "Running",
        "Destroyed" => "Revoked",
        same => same,
    }
}

pub fn status(preparation: &Experiment) -> Value {
    let common = record::status(preparation);
    let mut flags = Invocation::of(preparation).flags;
    json!({
        "Uid": common["Uid"],
        "ProgramType": "jvm",
        "Process": flags.remove("process").unwrap_or_default(),
        "Port": "",
        "Pid": pid_of(preparation).map(|pid| pid.to_string()).or(flags.remove("pid")).unwrap_or_default(),
        "Status": status_word(preparation),
        "Error": common["Error"],
        "CreateTime": common["CreateTime"],
        "UpdateTime": common["UpdateTime"],
    })
}

impl Blade {
    async fn live_records(&self) -> Result<Vec<Experiment>, Mistake> {
        let mut records = self.records().await?;
        records.retain(|record| record.state() != State::Ended);
        Ok(records)
    }

    /// Returns the UID, which is the earlier one if that JVM is prepared already.
    pub async fn prepare(&self, flags: Flags) -> Result<String, Mistake> {
        let mut running = self.live_records().await?;
        running.retain(|record| is_preparation(record) && record.state() == State::Active);
        let is_same = |record: &&Experiment| Invocation::of(record).flags == flags.0;
        if let Some(same) = running.iter().find(is_same) {
            // Asking for it reads it back, which shows a JVM that has just exited.
            if self.get(&same.uid).await?.state() == State::Active {
                return Ok(same.uid.clone());
            }
        }
        let has_own_uid = flags.0.contains_key("uid");
        let in_container = flags.0.keys().any(|name| name.starts_with("container-"));
        let subject = Subject {
            runtime: in_container.then(|| "cri".into()),
            target: "jvm".into(),
            action: PREPARE,
        };
        let uid = self.create(subject, flags).await?;
        // The same JVM may have been named in another way.
        let pid = pid_of(&self.get(&uid).await?);
        match running.into_iter().find(|earlier| pid_of(earlier) == pid) {
            Some(earlier) if !has_own_uid => {
                self.recover(uid).await?;
                Ok(earlier.uid)
            }
            _ => Ok(uid),
        }
    }

    /// First ends all that `blade` has started in that JVM.
    pub async fn revoke(&self, uid: &str) -> Result<(), Mistake> {
        let preparation = self.get(uid).await?;
        if !preparation.pruned && !is_preparation(&preparation) {
            return mistake(
                INVALID,
                format!("{uid} is no preparation; use `blade destroy`"),
            );
        }
        // After any other ending, the PID or its faults may be someone else's.
        let stands =
            preparation.state() != State::Ended || preparation.outcome() == Outcome::Expired;
        if let Some(pid) = pid_of(&preparation).filter(|_| stands) {
            for mut record in self.live_records().await? {
                // Only its evidence says which JVM it is in. The agent limits how long this takes.
                while record.state() == State::Injecting && acts_in_a_jvm(&record) {
                    tokio::time::sleep(INJECTING_POLL).await;
                    record = self.get(&record.uid).await?;
                }
                if pid_of(&record) == Some(pid) && !is_preparation(&record) {
                    self.recover(record.uid).await?;
                }
            }
        }
        self.recover(preparation.uid).await?;
        Ok(())
    }

    /// How many calls a fault has hit.
    pub async fn hits(&self, uid: &str) -> Result<u64, Mistake> {
        let record = self.get(uid).await?;
        if !acts_in_a_jvm(&record) {
            return mistake(
                INVALID,
                format!("{uid} is no fault in a JVM; use `blade status`"),
            );
        }
        Ok(figures(&record).map_or(0, |figures| figures.faulted))
    }
}
