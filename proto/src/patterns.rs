//! The patterns by which a fault chooses names. In each, `*` is any text and `?` one character.

use crate::text::quoted;
use crate::{Invalid, invalid};

const WILDCARDS: &str = "*?";

/// What a URL's path may hold, besides letters and digits.
pub(crate) const PATH_PUNCTUATION: &str = "/-._~%!$&'()*+,;=:@";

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

/// In lower case, and without a final dot.
pub fn host(pattern: &str) -> Result<String, Invalid> {
    check_characters(pattern, "-_.:[]")?;
    // Brackets belong around an IPv6 address, and are no class of characters.
    if pattern.contains('[') && !(pattern.starts_with('[') && pattern.contains(':')) {
        return Err(refuse(
            pattern,
            "cannot match; * and ? are the only wildcards",
        ));
    }
    Ok(pattern.trim_end_matches('.').to_ascii_lowercase())
}

pub fn url_path(pattern: &str) -> Result<&str, Invalid> {
    check_characters(pattern, PATH_PUNCTUATION)?;
    if !pattern.starts_with(['/', '*']) {
        return Err(refuse(pattern, "cannot match; start it with / or *"));
    }
    if pattern
        .split_once('?')
        .is_some_and(|(_, rest)| rest.contains('='))
    {
        return Err(refuse(
            pattern,
            "has a query, and a path is matched without that; leave it out",
        ));
    }
    Ok(pattern)
}
