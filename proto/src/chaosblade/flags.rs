//! Reads ChaosBlade's flags one by one, so that those which nothing asked for can be refused.

use std::collections::BTreeMap;
use std::time::Duration;

use super::{ILLEGAL, MISSING, Mistake, UNSUPPORTED, illegal, is_switch, missing, mistake};
use crate::quantity;
use crate::text::quoted;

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

/// Flags that tell ChaosBlade where to find things, which the agent knows by itself.
const LOCATORS: [&str; 4] = [
    "cgroup-root",
    "cri-endpoint",
    "container-runtime",
    "container-namespace",
];

/// The flags that have not been understood yet.
#[derive(Debug, Clone, Default)]
pub struct Flags(pub BTreeMap<String, String>);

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
        match self.take(name).as_deref() {
            None | Some("false") => Ok(false),
            Some("true") => Ok(true),
            Some(other) => illegal(name, other, "true or false"),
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
            text.parse()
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
        match self.0.iter().find(|(name, value)| {
            !(LOCATORS.contains(&name.as_str())
                || value.is_empty()
                || (is_switch(name) && *value == "false"))
        }) {
            Some((name, _)) => mistake(
                UNSUPPORTED,
                format!(
                    "the flag {} of `{command}` is not supported by faultd",
                    quoted(name)
                ),
            ),
            None => Ok(()),
        }
    }

    pub(super) fn required(&mut self, name: &str) -> Result<String, Mistake> {
        self.take(name).map_or_else(|| missing(name), Ok)
    }

    pub(super) fn with_unit(&mut self, name: &str, unit: &str) -> Result<Option<String>, Mistake> {
        Ok(self.number(name)?.map(|number| format!("{number}{unit}")))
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
