//! What the `file` and `hosts` faults may ask for.

use std::path::{Component, Path};

use crate::template::Template;
use crate::text::quoted;
use crate::v1::file_fault::Change;
use crate::v1::{FileFault, HostsFault};
use crate::{Invalid, invalid};

/// The most that one round of an append may write.
const MAX_ROUND_BYTES: usize = 1 << 20;

/// The permission bits in an octal mode such as 644 or 0644.
pub fn mode(text: &str) -> Result<u32, Invalid> {
    let is_octal = text.bytes().all(|digit| matches!(digit, b'0'..=b'7'));
    match u32::from_str_radix(text, 8) {
        Ok(bits) if is_octal && bits <= 0o777 => Ok(bits),
        _ => Err(invalid!(
            "{} is not a mode from 000 to 777; write it in octal, with no setuid, setgid or \
             sticky bit",
            quoted(text)
        )),
    }
}

/// The kernel would stop a `..` at the target's root, and so hit a file that nobody has named.
pub(crate) fn refuse_climbing(path: &str) -> Result<(), Invalid> {
    let mut parts = Path::new(path).components();
    if parts.any(|part| part == Component::ParentDir) {
        return Err(invalid!(
            "{} has a .., which could lead out of the target; give the path without it",
            quoted(path)
        ));
    }
    Ok(())
}

pub(crate) fn check_file(fault: &FileFault) -> Result<(), Invalid> {
    refuse_climbing(&fault.path)?;
    match &fault.change {
        Some(Change::MoveTo(folder)) => refuse_climbing(folder),
        Some(Change::Add(_)) => Ok(()),
        _ if fault.make_parents => Err(invalid!("make-parents needs add or move-to; leave it out")),
        Some(Change::Append(line)) => {
            let template = Template::new(line, fault.expand).map_err(|error| error.at("append"))?;
            let bytes = template.longest_line() * fault.count.max(1) as usize;
            if bytes > MAX_ROUND_BYTES {
                return Err(invalid!(
                    "that appends {bytes} bytes at a time, and the limit is 1Mi; lower the count"
                ));
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

pub(crate) fn check_hosts(fault: &HostsFault) -> Result<(), Invalid> {
    match fault.names.iter().find(|name| name.contains(['*', '?'])) {
        Some(name) => Err(invalid!(
            "/etc/hosts has no wildcards, so {} cannot match; give whole names, or use dns",
            quoted(name)
        )),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mode_is_octal_and_gives_no_privilege() {
        for (text, bits) in [("644", 0o644), ("0644", 0o644), ("0", 0), ("000", 0)] {
            assert_eq!(mode(text), Ok(bits));
        }
        for text in ["4755", "1777", "888", "+644", "u+x", "0o644", " 644"] {
            assert!(mode(text).is_err(), "{text}");
        }
    }
}
