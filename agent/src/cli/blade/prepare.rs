//! `blade prepare` and `revoke`. A preparation is an experiment that changes nothing, and no fault
//! needs one.

use faultd_proto::chaosblade::{Flags, Mistake, mistake};
use faultd_proto::v1::{Experiment, Outcome, State};
use serde_json::{Value, json};

use super::jvm::pid_of;
use super::line::Subject;
use super::record::{self, Invocation};
use super::{Blade, INVALID};

/// What stands for the action in its record.
pub const ACTION: &str = "prepare";

/// `jvm` or `cplus`; `None` unless it is a preparation.
pub fn program_type(record: &Experiment) -> Option<&'static str> {
    match record.fault_name() {
        "jvm-attach" => Some("jvm"),
        "noop" => Some("cplus"),
        _ => None,
    }
}

pub fn is_preparation(record: &Experiment) -> bool {
    program_type(record).is_some()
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
    let program_type = program_type(preparation);
    let pid = pid_of(preparation).map(|pid| pid.to_string());
    json!({
        "Uid": common["Uid"],
        "ProgramType": program_type,
        "Process": flags.remove("process").unwrap_or_default(),
        "Port": flags.remove("port").filter(|_| program_type == Some("cplus")).unwrap_or_default(),
        "Pid": pid.or(flags.remove("pid")).unwrap_or_default(),
        "Status": status_word(preparation),
        "Error": common["Error"],
        "CreateTime": common["CreateTime"],
        "UpdateTime": common["UpdateTime"],
    })
}

impl Blade {
    /// Returns the UID, which is the earlier one if the same is prepared already.
    pub async fn prepare(&self, program: &str, flags: Flags) -> Result<String, Mistake> {
        let mut running = self.live_records().await?;
        running.retain(|record| {
            program_type(record) == Some(program) && record.state() == State::Active
        });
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
            target: program.into(),
            action: ACTION,
        };
        let uid = self.create(subject, flags).await?;
        // The same JVM may have been named in another way.
        let pid = pid_of(&self.get(&uid).await?);
        match running.into_iter().find(|earlier| pid_of(earlier) == pid) {
            Some(earlier) if pid.is_some() && !has_own_uid => {
                self.recover(uid).await?;
                Ok(earlier.uid)
            }
            _ => Ok(uid),
        }
    }

    /// For a JVM, it first ends all that `blade` has started there.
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
            self.recover_in_jvm(pid).await?;
        }
        self.recover(preparation.uid).await?;
        Ok(())
    }
}
