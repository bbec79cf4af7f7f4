//! Reads ChaosBlade's flags one by one, so that those which nothing asked for can be refused.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{
    ILLEGAL, MISSING, Mistake, UNSUPPORTED, illegal, is_switch, missing, mistake, refusals,
};
use crate::quantity;
use crate::text::quoted;
use crate::v1::Unit;

/// Those flags of [`super::ACTIONS`] and of the verbs that take no value.
pub const SWITCHES: [&str; 11] = [
    "read",
    "write",
    "force",
    "retain-handle",
    "include-buffer-cache",
    "avoid-being-killed",
    "ignore-peer-port",
    "ignore-not-found",
    "debug",
    "asc",
    "help",
];

/// Flags that tell ChaosBlade where to find things, and how to copy itself into a container. The
/// agent knows the first, and needs none of the second.
const DEPLOYMENT_FLAGS: [&str; 13] = [
    "cgroup-root",
    "cri-endpoint",
    "docker-endpoint",
    "container-runtime",
    "container-namespace",
    "image-repo",
    "image-version",
    "blade-tar-file",
    "chaosblade-release",
    "chaosblade-path",
    "chaosblade-deployed-path",
    "chaosblade-deploy-mode",
    "chaosblade-download-url",
];

pub(super) const DEPLOYMENT_SWITCHES: &[&str] = &[
    "blade-override",
    "chaosblade-override",
    "is-docker-network",
    "use-sidecar-container-network",
];

/// The flags that have not been understood yet.
#[derive(Debug, Clone, Default)]
pub struct Flags(pub BTreeMap<String, String>);

/// As Go reads a switch.
fn truth(text: &str) -> Option<bool> {
    match text.trim().to_lowercase().as_str() {
        "true" | "t" | "1" => Some(true),
        "false" | "f" | "0" => Some(false),
        _ => None,
    }
}

impl Flags {
    /// An empty value mostly comes from a variable that was not set, and would widen the fault.
    pub fn refuse_empty(&self) -> Result<(), Mistake> {
        let Some((name, _)) = self
            .0
            .iter()
            .find(|(_, value)| value.replace(',', "").trim().is_empty())
        else {
            return Ok(());
        };
        let name = quoted(name);
        mistake(
            MISSING,
            format!("the flag {name} is empty; give a value or leave it out"),
        )
    }

    /// An empty value counts as none.
    pub fn take(&mut self, name: &str) -> Option<String> {
        self.0.remove(name).filter(|value| !value.is_empty())
    }

    pub fn switch(&mut self, name: &str) -> Result<bool, Mistake> {
        match self.take(name) {
            None => Ok(false),
            Some(text) => truth(&text).map_or_else(|| illegal(name, &text, "true or false"), Ok),
        }
    }

    pub fn number(&mut self, name: &str) -> Result<Option<u64>, Mistake> {
        let parse = |text: String| {
            text.trim()
                .parse()
                .or_else(|_| illegal(name, &text, "a whole number"))
        };
        self.take(name).map(parse).transpose()
    }

    /// A count of which zero or less means no limit.
    pub(super) fn limit(&mut self, name: &str) -> Result<Option<u64>, Mistake> {
        let is_no_limit = |text: &String| text.trim().parse().is_ok_and(|count: i64| count <= 0);
        if self.0.get(name).is_some_and(is_no_limit) {
            self.take(name);
        }
        self.number(name)
    }

    pub fn list(&mut self, name: &str) -> Vec<String> {
        self.take(name)
            .iter()
            .flat_map(|text| text.split(','))
            .map(|item| item.trim().to_owned())
            .filter(|item| !item.is_empty())
            .collect()
    }

    /// Seconds, or a Go duration. Zero counts as none.
    pub fn timeout(&mut self) -> Result<Option<Duration>, Mistake> {
        let parse = |text: String| {
            text.trim()
                .parse()
                .map(Duration::from_secs)
                .or_else(|_| quantity::duration(&text))
                .or_else(|error| {
                    mistake(
                        ILLEGAL,
                        format!("illegal `timeout` parameter value: {error}"),
                    )
                })
        };
        Ok(self
            .take("timeout")
            .map(parse)
            .transpose()?
            .filter(|timeout| !timeout.is_zero()))
    }

    /// Fails if any flag is left. One that is off or empty asks for nothing.
    pub fn finish(self, command: &str) -> Result<(), Mistake> {
        let asks_for_nothing = |name: &str, value: &str| {
            DEPLOYMENT_FLAGS.contains(&name)
                || DEPLOYMENT_SWITCHES.contains(&name)
                || (name, value) == ("channel", "local")
                || value.is_empty()
                || (is_switch(name) && truth(value) == Some(false))
        };
        let mut left = self.0.iter();
        let Some((name, _)) = left.find(|(name, value)| !asks_for_nothing(name, value)) else {
            return Ok(());
        };
        let why = refusals::of_flag(command, name).map(|reason| format!(", because {reason}"));
        mistake(
            UNSUPPORTED,
            format!(
                "the flag {} of `{command}` is not supported by faultd{}",
                quoted(name),
                why.unwrap_or_default()
            ),
        )
    }

    pub(super) fn required(&mut self, name: &str) -> Result<String, Mistake> {
        self.take(name).map_or_else(|| missing(name), Ok)
    }

    /// A bare number is in `unit`, which is `%`, `Mi` or one of time. A value may bring its own.
    pub(super) fn with_unit(&mut self, name: &str, unit: &str) -> Result<Option<String>, Mistake> {
        let Some(given) = self.take(name) else {
            return Ok(None);
        };
        let text = given.trim();
        let spelled = match text.parse::<f64>() {
            Ok(number) => format!("{number}{unit}"),
            // As `df -h` and `free -h` print a size.
            Err(_) if unit == "Mi" && text.ends_with(['K', 'M', 'G', 'T']) => format!("{text}i"),
            Err(_) => text.to_owned(),
        };
        let is_valid = match unit {
            "%" => quantity::amount(Unit::Percent, &spelled, false).is_ok(),
            "Mi" => quantity::amount(Unit::Bytes, &spelled, false).is_ok(),
            _ => quantity::duration(&spelled).is_ok(),
        };
        if !is_valid {
            return illegal(name, &given, &format!("a number, in {unit}"));
        }
        Ok(Some(spelled))
    }

    pub(super) fn required_with_unit(&mut self, name: &str, unit: &str) -> Result<String, Mistake> {
        self.with_unit(name, unit)?
            .map_or_else(|| missing(name), Ok)
    }

    /// ChaosBlade takes 10.0.0.5/24 for its network.
    pub(super) fn networks(&mut self, name: &str) -> Vec<String> {
        self.list(name)
            .into_iter()
            .map(|text| {
                text.parse::<ipnet::IpNet>()
                    .map_or(text, |network| network.trunc().to_string())
            })
            .collect()
    }
}
