//! Hands cloud faults to `faultd-cloud`, so that the agent's crate links no cloud code.

use faultd_proto::chaosblade::{Flags, Mistake};
use serde_json::Value;

use super::{UNKNOWN_UID, failed, helper};

const PROGRAM: &str = "faultd-cloud";

pub const HELP: &str = "

With no agent, through faultd-cloud, for aws and aliyun. Each action takes --regionId and --type:
  ecs               stop, reboot, start
  disk              detach, attach
  networkInterface  detach, attach
  publicIp          unassociateEip, associateEip
  privateIp         unassign
  securityGroup     remove, join";

pub fn is_provider(target: &str) -> bool {
    matches!(target, "aws" | "aliyun")
}

pub fn ask(verb: &str, subject: &[&str], flags: &Flags) -> Result<Value, Mistake> {
    let program = std::env::current_exe()
        .map_err(failed)?
        .with_file_name(PROGRAM);
    helper::ask(program, &[&[verb], subject].concat(), flags)
}

fn can_be_asked() -> bool {
    helper::is_allowed() && helper::beside_us(PROGRAM).is_some()
}

/// A `destroy` or a `status`. `None` if the UID is no cloud fault's.
pub fn about(verb: &str, uid: &str, flags: &Flags) -> Result<Option<Value>, Mistake> {
    if !can_be_asked() {
        return Ok(None);
    }
    match ask(verb, &[uid], flags) {
        Err(unknown) if unknown.code == UNKNOWN_UID => Ok(None),
        answer => answer.map(Some),
    }
}

/// Each cloud fault, as `status` shows it. There are none where `faultd-cloud` is not installed.
pub fn statuses() -> Result<Vec<Value>, Mistake> {
    if !can_be_asked() {
        return Ok(Vec::new());
    }
    let list = ask("status", &[], &Flags::default())?;
    Ok(list.as_array().cloned().unwrap_or_default())
}
