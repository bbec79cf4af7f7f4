//! What is particular to `blade`'s faults in a JVM: naming one, `query jvm`, and ChaosBlade's codes.

use std::time::Duration;

use faultd_proto::chaosblade::{MISSING, Mistake, mistake};
use faultd_proto::phrases::{NO_PROCESS, SEVERAL_JVMS};
use faultd_proto::v1::{Experiment, JvmEvidence, State, evidence, fault, target};
use faultd_proto::v1::{Fault, JvmSelector};

use super::prepare::is_preparation;
use super::{Blade, INVALID};
use crate::cli::connection::Failure;

pub const NO_SUCH_PROCESS: u32 = 47001;
const PROCESSES_DIFFER: u32 = 47002;
pub const SEVERAL_PROCESSES: u32 = 47012;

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

fn acts_in_a_jvm(record: &Experiment) -> bool {
    record.fault_name().starts_with("jvm-")
}

fn figures(record: &Experiment) -> Option<&JvmEvidence> {
    match record.evidence.as_ref()?.kind.as_ref()? {
        evidence::Kind::Jvm(figures) => Some(figures),
        _ => None,
    }
}

pub fn pid_of(record: &Experiment) -> Option<u32> {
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

impl Blade {
    /// Ends all that `blade` has started in the JVM with this PID.
    pub async fn recover_in_jvm(&self, pid: u32) -> Result<(), Mistake> {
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
