//! Chooses the one JVM of a target.

use faultd_proto::phrases::{NO_PROCESS, SEVERAL_JVMS};
use faultd_proto::text::quoted;
use faultd_proto::v1::JvmSelector;

use crate::error::error;
use crate::jvm::runs_a_jvm;
use crate::linux::process::{Description, Process};
use crate::{Result, Target};

const MAX_LISTED: usize = 5;

/// A command line's last arguments mostly say what it runs, but may hold a password.
fn title(found: &Description) -> String {
    let mut arguments = found.arguments.iter().skip(1);
    while let Some(argument) = arguments.next() {
        if [
            "-cp",
            "-classpath",
            "--class-path",
            "-p",
            "--module-path",
            "--add-opens",
        ]
        .contains(&argument.as_str())
        {
            arguments.next();
        } else if !argument.starts_with('-') {
            return quoted(argument);
        }
    }
    quoted(&found.name)
}

pub fn choose(selector: &JvmSelector, target: &Target) -> Result<Process> {
    let mut jvms = if target.named_by_pid {
        Vec::from_iter(target.process()?.describe()?)
    } else {
        target.cgroup()?.processes()?
    };
    jvms.retain(|found| runs_a_jvm(found.process) && !target.leaves_out(found.process));
    if jvms.is_empty() {
        return Err(error!(
            NotFound,
            "{NO_PROCESS}: it runs no JVM, and a native image is none; choose another target"
        ));
    }

    let list = |jvms: &[Description]| -> Result<String> {
        let mut titles = Vec::new();
        for found in jvms.iter().take(MAX_LISTED) {
            let pid = target.inner_pid_of(found.process)?.unwrap_or_default();
            titles.push(format!("PID {pid} {}", title(found)));
        }
        Ok(titles.join(", "))
    };
    let mut chosen = Vec::new();
    for found in &jvms {
        let has_id = selector.process_id == 0
            || target.inner_pid_of(found.process)? == Some(selector.process_id);
        if has_id && found.arguments.join(" ").contains(&selector.command_line) {
            chosen.push(found.clone());
        }
    }
    match &chosen[..] {
        [only] => Ok(only.process),
        [] => Err(error!(
            NotFound,
            "{NO_PROCESS}; its JVMs are {}",
            list(&jvms)?
        )),
        several => Err(error!(
            Invalid,
            "{SEVERAL_JVMS}: {} in all ({}); name one with command-line or process-id",
            several.len(),
            list(several)?
        )),
    }
}
