//! The patterns by which a fault chooses names. In each, `*` is any text and `?` one character.

use crate::text::quoted;
use crate::{Invalid, invalid};

const WILDCARDS: &str = "*?";

fn refuse(pattern: &str, why: &str) -> Invalid {
    invalid!("{} {why}", quoted(pattern))
}

/// Refuses a character that no name has, because the pattern would silently match nothing.
fn check_characters(pattern: &str, punctuation: &str) -> Result<(), Invalid> {
    let is_allowed =
        |c: char| c.is_ascii_alphanumeric() || punctuation.contains(c) || WILDCARDS.contains(c);
    match pattern.chars().find(|c| !is_allowed(*c)) {
        None => Ok(()),
        Some(other) => Err(refuse(
            pattern,
            &format!(
                "cannot match, because of {}; write it as it is sent, in ASCII, with * and ? as \
                 the only wildcards",
                quoted(&other.to_string())
            ),
        )),
    }
}

/// In lower case, and without a final dot.
pub fn dns_name(pattern: &str) -> Result<String, Invalid> {
    check_characters(pattern, "-_.")?;
    let name = pattern.strip_suffix('.').unwrap_or(pattern);
    if name.split('.').any(str::is_empty) {
        return Err(refuse(
            pattern,
            "has an empty label; write it as in *.example.com",
        ));
    }
    Ok(name.to_ascii_lowercase())
}
