//! The names of systemd's units.

use crate::text::quoted;
use crate::{Invalid, invalid};

/// A start undoes the stop of such a unit.
pub const STOPPABLE_TYPES: [&str; 4] = ["service", "socket", "timer", "path"];

const OTHER_TYPES: [&str; 7] = [
    "target",
    "mount",
    "automount",
    "swap",
    "slice",
    "scope",
    "device",
];

/// With its type, which is `service` unless it has one.
pub fn full_name(text: &str) -> Result<String, Invalid> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || ":-_.\\@".contains(c);
    if !text.chars().all(is_allowed) {
        return Err(invalid!(
            "{} is not the name of one unit; see `systemctl list-units`",
            quoted(text)
        ));
    }
    let (_, kind) = text.rsplit_once('.').unwrap_or_default();
    if OTHER_TYPES.contains(&kind) {
        return Err(invalid!(
            "a start may not bring back all that the stop of a {kind} takes away; name a {}",
            STOPPABLE_TYPES.join(", ")
        ));
    }
    if STOPPABLE_TYPES.contains(&kind) {
        Ok(text.to_owned())
    } else {
        Ok(format!("{text}.service"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_of_one_unit_that_can_be_started_again() {
        for (given, full) in [
            ("nginx", "nginx.service"),
            ("php8.2-fpm", "php8.2-fpm.service"),
            ("getty@tty1.service", "getty@tty1.service"),
            ("backup.timer", "backup.timer"),
        ] {
            assert_eq!(full_name(given).unwrap(), full);
        }
        for given in ["ng*", "a b", "a;b", "../a", "data.mount", "system.slice"] {
            assert!(full_name(given).is_err(), "{given}");
        }
    }
}
