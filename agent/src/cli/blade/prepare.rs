//! `blade prepare` and `revoke`. A preparation is an experiment that changes nothing, and no fault
//! needs one.

use faultd_proto::chaosblade::{Flags, Mistake, mistake};
use faultd_proto::v1::{Experiment, Outcome, State};
use serde_json::{Value, json};

use super::jvm::pid_of;
use super::line::Subject;
use super::record::{Invocation, Standing};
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

pub fn status(uid: &str, program: &str, made: &Invocation, standing: &Standing) -> Value {
    let flag = |name: &str| made.flags.get(name).map_or("", String::as_str);
    json!({
        "Uid": uid,
        "ProgramType": program,
        "Process": flag("process"),
        "Port": if program == "cplus" { flag("port") } else { "" },
        "Pid": flag("pid"),
        "Status": match standing.status.as_str() {
            "Success" => "Running",
            "Destroyed" => "Revoked",
            same => same,
        },
        "Error": standing.error,
        "CreateTime": standing.create_time,
        "UpdateTime": standing.update_time,
    })
}

impl Blade {
    async fn preparations(&self, program: &str) -> Result<Vec<Experiment>, Mistake> {
        let mut running = self.live_records().await?;
        running.retain(|record| {
            program_type(record) == Some(program) && record.state() == State::Active
        });
        Ok(running)
    }

    /// The UID of one that has these very flags.
    pub async fn running_preparation(
        &self,
        program: &str,
        flags: &Flags,
    ) -> Result<Option<String>, Mistake> {
        let mut running = self.preparations(program).await?.into_iter();
        let Some(same) = running.find(|record| Invocation::of(record).flags == flags.0) else {
            return Ok(None);
        };
        // Asking for it reads it back, which shows a JVM that has just exited.
        let is_active = self.get(&same.uid).await?.state() == State::Active;
        Ok(is_active.then_some(same.uid))
    }

    /// Returns the UID, which is the earlier one if that JVM is prepared already.
    pub async fn prepare(&self, program: &str, flags: Flags) -> Result<String, Mistake> {
        let running = self.preparations(program).await?;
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
