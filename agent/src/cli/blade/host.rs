//! What a command means by the host's processes and by relative paths.

use faultd_primitives::linux::process;
use faultd_proto::chaosblade::{Flags, ILLEGAL, MISSING, Mistake, UNSUPPORTED, mistake};
use faultd_proto::text::quoted;
use faultd_proto::v1::target;

use super::jvm::{NO_SUCH_PROCESS, SEVERAL_PROCESSES};
use super::line::Subject;
use super::{ACTION_FAILED, prepare};

const PATH_FLAGS: [&str; 3] = ["filepath", "target", "file"];

/// ChaosBlade's shell finds them from the caller's folder.
pub fn make_paths_absolute(flags: &mut Flags) -> Result<(), Mistake> {
    for name in PATH_FLAGS {
        if let Some(path) = flags.0.get_mut(name) {
            let absolute = std::path::absolute(&path)
                .or_else(|error| mistake(ILLEGAL, format!("illegal `{name}`: {error}")))?;
            *path = absolute.to_string_lossy().into_owned();
        }
    }
    Ok(())
}

/// Takes the flag by which `strace`, `cplus` or `nginx` names one process as its target.
pub fn process_target(
    subject: &Subject,
    flags: &mut Flags,
) -> Result<Option<target::Kind>, Mistake> {
    let on_host = subject.runtime.is_none();
    let pid = match subject.target.as_str() {
        _ if subject.action == prepare::ACTION => None,
        "strace" | "systemd" if !on_host => {
            let target = &subject.target;
            return mistake(
                UNSUPPORTED,
                format!("`{target}` is supported only on the host"),
            );
        }
        "strace" => {
            Some(pid(flags)?.map_or_else(|| mistake(MISSING, "less parameter: `pid`"), Ok)?)
        }
        "nginx" if on_host => pid(flags)?,
        "cplus" if on_host => flags
            .0
            .get("processName")
            .map(|name| named(name))
            .transpose()?,
        _ => None,
    };
    Ok(pid.map(target::Kind::Pid))
}

fn pid(flags: &mut Flags) -> Result<Option<u32>, Mistake> {
    match flags.take("pid") {
        Some(list) if list.trim().contains([',', '-', ' ', '\n']) => mistake(
            UNSUPPORTED,
            "several PIDs are not supported by faultd; create one experiment for each",
        ),
        Some(text) => text.trim().parse().map(Some).or_else(|_| {
            let text = quoted(&text);
            mistake(
                ILLEGAL,
                format!("illegal `pid` parameter value: {text}; give a PID"),
            )
        }),
        None => Ok(None),
    }
}

fn named(name: &str) -> Result<u32, Mistake> {
    let pids = process::named(name).or_else(|error| mistake(ACTION_FAILED, error.message))?;
    let name = quoted(name);
    match pids[..] {
        [only] => Ok(only),
        [] => mistake(
            NO_SUCH_PROCESS,
            format!("no process is named {name}, and faultd starts none; start it first"),
        ),
        _ => mistake(
            SEVERAL_PROCESSES,
            format!(
                "{} processes are named {name}; use `blade create cri cplus`, or `faultctl inject \
                 native --pid`",
                pids.len()
            ),
        ),
    }
}
