//! The values and rules of the faults that act on a program's calls.

use std::collections::BTreeSet;

use syscalls::Errno;
use syscalls::x86_64::Sysno;

use crate::text::quoted;
use crate::v1::{IoFault, SyscallFault};
use crate::{Invalid, invalid};

/// EHWPOISON. Those above it never leave the kernel.
const LAST_ERRNO: u16 = 133;

const ERRNO_ALIASES: [(&str, Errno); 3] = [
    ("EWOULDBLOCK", Errno::EAGAIN),
    ("ENOTSUP", Errno::EOPNOTSUPP),
    ("EDEADLOCK", Errno::EDEADLK),
];

/// No program expects these to return, so one that is skipped runs on into other code.
const CANNOT_FAIL: [Sysno; 4] = [
    Sysno::exit,
    Sysno::exit_group,
    Sysno::rt_sigreturn,
    Sysno::restart_syscall,
];

/// The kernel matches all of an `io` fault's names at once, with one bit of a word for each state.
pub const NAME_STATES: usize = 64;

const SUGGESTIONS: usize = 5;
const LEAST_LIKENESS: f64 = 0.75;

/// The candidates that are most like `name`, best first.
pub fn near_names(name: &str, candidates: impl IntoIterator<Item = String>) -> Vec<String> {
    let unique: BTreeSet<_> = candidates.into_iter().collect();
    let mut scored: Vec<_> = unique
        .into_iter()
        .map(|candidate| (likeness(name, &candidate), candidate))
        .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
        .collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    let best = scored.into_iter().take(SUGGESTIONS);
    best.map(|(_, candidate)| candidate).collect()
}

/// People leave out a name's scope, or get it wrong, so the last parts count most.
fn likeness(name: &str, candidate: &str) -> f64 {
    let last_part = |text: &str| text.rsplit("::").next().unwrap_or(text).to_lowercase();
    let of_parts = strsim::jaro(&last_part(name), &last_part(candidate));
    0.9 * of_parts + 0.1 * strsim::jaro(name, candidate)
}

/// "; did you mean …?", or `otherwise` after the semicolon.
pub fn suggestion(near: &[String], otherwise: &str) -> String {
    if near.is_empty() {
        format!("; {otherwise}")
    } else {
        format!("; did you mean {}?", near.join(", "))
    }
}

fn errnos() -> impl Iterator<Item = (&'static str, Errno)> {
    let numbered = (1..=LAST_ERRNO).map(|number| Errno::new(number.into()));
    let named = numbered.filter_map(|errno| Some((errno.name()?, errno)));
    named.chain(ERRNO_ALIASES)
}

pub fn errno(text: &str) -> Result<i32, Invalid> {
    let name = text.trim().to_uppercase();
    let number = name.parse().ok();
    let found = errnos().find(|(known, errno)| *known == name || Some(errno.into_raw()) == number);
    found.map(|(_, errno)| errno.into_raw()).ok_or_else(|| {
        let near = near_names(&name, errnos().map(|(known, _)| known.to_owned()));
        invalid!(
            "{} is not an errno{}",
            quoted(text),
            suggestion(&near, "write a name such as EIO, or its number")
        )
    })
}

/// Its number on x86-64.
pub fn syscall(text: &str) -> Result<Sysno, Invalid> {
    let name = text.trim().to_lowercase();
    name.parse().map_err(|()| {
        let near = near_names(&name, Sysno::iter().map(|call| call.name().to_owned()));
        invalid!(
            "{} is not a system call{}",
            quoted(text),
            suggestion(&near, "write one name, as strace shows it, such as openat")
        )
    })
}

pub(crate) fn file_name(text: &str) -> Result<(), Invalid> {
    if text.contains('/') {
        return Err(invalid!(
            "{} is more than a file's name; give the folder as the path",
            quoted(text)
        ));
    }
    if text.contains(['[', '{']) {
        return Err(invalid!(
            "{} has a bracket, and only * and ? are patterns; give several names, or write ? for \
             the bracket",
            quoted(text)
        ));
    }
    Ok(())
}

pub fn source_line(text: &str) -> Result<(&str, u64), Invalid> {
    let split = text.trim().rsplit_once(':');
    let parsed = split.and_then(|(file, line)| Some((file.trim(), line.trim().parse().ok()?)));
    parsed
        .filter(|(file, line)| !file.is_empty() && *line > 0)
        .ok_or_else(|| invalid!("{} is not a line; write it as in cart.cc:33", quoted(text)))
}

/// What a function returns, or a variable is set to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Value {
    Void,
    Whole(i128),
    Fraction(f64),
}

pub fn value(text: &str) -> Result<Value, Invalid> {
    let word = text.trim().to_lowercase();
    let whole = match word.as_str() {
        "void" => return Ok(Value::Void),
        "true" => Some(1),
        "false" | "null" | "nullptr" => Some(0),
        _ => match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok().map(i128::from),
            None => word.parse().ok(),
        },
    };
    let digits = word.trim_start_matches(['-', '+']);
    if whole.is_some() && digits.len() > 1 && digits.starts_with('0') && !word.starts_with("0x") {
        return Err(invalid!(
            "{} is octal in C and decimal in Rust; write it with no leading zero",
            quoted(text)
        ));
    }
    let fraction = word.parse().ok().filter(|number: &f64| number.is_finite());
    (whole.map(Value::Whole).or(fraction.map(Value::Fraction))).ok_or_else(|| {
        invalid!(
            "{} is not a value; write a number, true, false, null or void",
            quoted(text)
        )
    })
}

pub fn assignment(text: &str) -> Result<(&str, Value), Invalid> {
    let malformed = || invalid!("{} sets nothing; write it as in retries=0", quoted(text));
    let (name, given) = text.split_once('=').ok_or_else(malformed)?;
    let name = name.trim();
    match value(given)? {
        Value::Void => Err(malformed()),
        _ if name.is_empty() => Err(malformed()),
        value => Ok((name, value)),
    }
}

pub(crate) fn check_io(io: &IoFault) -> Result<(), Invalid> {
    let states = |name: &String| 1 + name.bytes().filter(|byte| *byte != b'*').count();
    if io.names.iter().map(states).sum::<usize>() > NAME_STATES {
        return Err(invalid!(
            "the names are too long together: the limit is {NAME_STATES} bytes, with one more for \
             each name; shorten them with *"
        ));
    }
    Ok(())
}

pub(crate) fn check_syscall(fault: &SyscallFault) -> Result<(), Invalid> {
    for name in &fault.calls {
        if !fault.error.is_empty() && CANNOT_FAIL.contains(&syscall(name)?) {
            return Err(invalid!(
                "{} cannot fail, and a program would crash if it did; give a delay",
                quoted(name)
            ));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_errno_is_known_by_name_alias_or_number() {
        for (text, number) in [("EIO", 5), (" enospc", 28), ("28", 28), ("ENOTSUP", 95)] {
            assert_eq!(errno(text).unwrap(), number, "{text}");
        }
        for text in ["0", "-5", "41", "512", "ERESTARTSYS"] {
            assert!(errno(text).is_err(), "{text}");
        }
        let refusal = errno("ENOSPACE").unwrap_err().0;
        assert!(refusal.contains("did you mean ENOSPC"), "{refusal}");
    }

    #[test]
    fn a_mistyped_call_gets_the_right_name() {
        assert_eq!(syscall("Fsync ").unwrap().id(), 74);
        let refusal = syscall("conect").unwrap_err().0;
        assert!(refusal.contains("did you mean connect"), "{refusal}");
    }

    #[test]
    fn values_are_read_as_programmers_write_them() {
        for (text, expected) in [
            ("-1", Value::Whole(-1)),
            ("0", Value::Whole(0)),
            ("0xFF", Value::Whole(255)),
            ("NULL", Value::Whole(0)),
            ("true", Value::Whole(1)),
            ("0.5", Value::Fraction(0.5)),
            ("void", Value::Void),
        ] {
            assert_eq!(value(text).unwrap(), expected, "{text}");
        }
        for text in ["010", "nan", "ten", "1;2"] {
            assert!(value(text).is_err(), "{text}");
        }
        assert_eq!(assignment("a::b = 2").unwrap(), ("a::b", Value::Whole(2)));
        for text in ["a", "=1", "a=void"] {
            assert!(assignment(text).is_err(), "{text}");
        }
    }
}
