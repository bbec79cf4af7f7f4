//! The options of a JVM that decide whether it takes an attach.

use super::machine::Jvm;
use super::tmp::Tmp;
use crate::Result;
use crate::error::error;
use crate::linux::process;

/// In the JVM's performance counters. Its value starts with 1 if attaching is on.
const CAPABILITIES: &[u8] = b"sun.rt.jvmCapabilities\0";

/// Those of the command line and the environment. What an @file holds is not seen.
pub struct Flags {
    pid: u32,
    /// A later one overrides an earlier one.
    words: Vec<String>,
    /// What the JVM itself says, where it keeps counters.
    can_attach: Option<bool>,
}

impl Flags {
    pub fn of(jvm: &Jvm, tmp: &Tmp) -> Self {
        let pid = jvm.process.pid;
        let environment = std::fs::read(format!("/proc/{pid}/environ")).unwrap_or_default();
        let environment = String::from_utf8_lossy(&environment);
        let variable = |name: &str| {
            let mut entries = environment.split('\0');
            let value = entries.find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='));
            let words = value.unwrap_or_default().split_whitespace();
            Vec::from_iter(words.map(|word| word.trim_matches(['"', '\'']).to_owned()))
        };
        let words = [
            variable("JAVA_TOOL_OPTIONS"),
            variable("JDK_JAVA_OPTIONS"),
            process::arguments(pid),
            variable("_JAVA_OPTIONS"),
        ];
        Self {
            pid,
            words: words.concat(),
            can_attach: tmp.counters(jvm).as_deref().and_then(can_attach),
        }
    }

    fn setting(&self, name: &str) -> Option<bool> {
        self.words.iter().rev().find_map(|word| {
            let sign = word.strip_prefix("-XX:")?.strip_suffix(name)?;
            ["+", "-"].contains(&sign).then_some(sign == "+")
        })
    }

    pub fn leaves_signals_alone(&self) -> bool {
        self.setting("ReduceSignalUsage") == Some(true)
            || self.words.iter().any(|word| word == "-Xrs")
    }

    pub fn vet(&self) -> Result<()> {
        let is_disabled = self.setting("DisableAttachMechanism") == Some(true);
        if !self.can_attach.unwrap_or(!is_disabled) {
            return Err(error!(
                Refused,
                "attaching is switched off in the JVM (PID {}); start it without \
                 -XX:+DisableAttachMechanism",
                self.pid
            ));
        }
        if self.setting("EnableDynamicAgentLoading") == Some(false) {
            return Err(no_agents(self.pid));
        }
        Ok(())
    }
}

pub fn no_agents(pid: u32) -> crate::Error {
    error!(
        Refused,
        "the JVM (PID {pid}) loads no agent once it runs; start it with \
         -XX:+EnableDynamicAgentLoading"
    )
}

/// A counter's value follows its name, after some padding.
fn can_attach(counters: &[u8]) -> Option<bool> {
    let mut places = counters.windows(CAPABILITIES.len());
    let start = places.position(|place| place == CAPABILITIES)? + CAPABILITIES.len();
    let first = counters[start..].iter().find(|byte| **byte != 0)?;
    Some(*first == b'1')
}
