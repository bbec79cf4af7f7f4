//! What HTTP and gRPC can carry, and so what an `http` fault may ask for.

use crate::patterns::PATH_PUNCTUATION;
use crate::text::quoted;
use crate::v1::{HttpFault, HttpPatch};
use crate::{Invalid, invalid};

/// From code 1 on.
const GRPC_CODES: [&str; 16] = [
    "cancelled",
    "unknown",
    "invalid-argument",
    "deadline-exceeded",
    "not-found",
    "already-exists",
    "permission-denied",
    "resource-exhausted",
    "failed-precondition",
    "aborted",
    "out-of-range",
    "unimplemented",
    "internal",
    "unavailable",
    "data-loss",
    "unauthenticated",
];

/// They say where a message ends or what becomes of its connection, so a change would break the
/// requests that follow.
const FRAMING_HEADERS: [&str; 7] = [
    "connection",
    "content-length",
    "keep-alive",
    "proxy-connection",
    "te",
    "transfer-encoding",
    "upgrade",
];

pub fn status_has_body(status: u32) -> bool {
    !matches!(status, 100..=199 | 204 | 304)
}

pub fn grpc_code(text: &str) -> Result<u8, Invalid> {
    let letters = |word: &str| word.replace(['-', '_'], "").to_lowercase();
    // Go spells the first with one l.
    let given = letters(text).replace("canceled", "cancelled");
    let mut codes = (1..).zip(GRPC_CODES);
    let found =
        codes.find(|(code, name): &(u8, _)| letters(name) == given || code.to_string() == text);
    found.map(|(code, _)| code).ok_or_else(|| {
        invalid!(
            "{} is not a gRPC error; give 1 to 16, or one of {}",
            quoted(text),
            GRPC_CODES.join(", ")
        )
    })
}

/// In upper case.
pub fn method(text: &str) -> Result<String, Invalid> {
    if text.chars().all(|c| c.is_ascii_alphabetic() || c == '-') {
        return Ok(text.to_ascii_uppercase());
    }
    Err(invalid!("{} is not a method such as GET", quoted(text)))
}

pub fn json(text: &str) -> Result<serde_json::Value, Invalid> {
    serde_json::from_str(text).map_err(|error| invalid!("it is not JSON: {error}"))
}

pub(crate) fn check(fault: &HttpFault) -> Result<(), Invalid> {
    check_headers(&fault.headers).map_err(|error| error.at("header"))?;
    check_headers(&fault.server_headers).map_err(|error| error.at("server-header"))?;
    if !fault.body.is_empty() && !status_has_body(fault.status) {
        return Err(invalid!(
            "a {} response cannot carry a body; leave that out",
            fault.status
        ));
    }
    let is_post = |method: &String| method.eq_ignore_ascii_case("POST");
    if !fault.grpc_status.is_empty() && !fault.methods.iter().all(is_post) {
        return Err(invalid!(
            "a gRPC call is always a POST; leave the method out"
        ));
    }
    check_request(fault).map_err(|error| error.at("request"))?;
    check_response(fault).map_err(|error| error.at("response"))
}

fn check_request(fault: &HttpFault) -> Result<(), Invalid> {
    let Some(request) = &fault.request else {
        return Ok(());
    };
    let is_path = |c: char| c.is_ascii_alphanumeric() || PATH_PUNCTUATION.contains(c);
    let path = &request.path;
    if !(path.is_empty() || (path.starts_with('/') && path.chars().all(is_path))) {
        return Err(invalid!(
            "{} is not a path; start it with /, percent-encode it, and give a query apart",
            quoted(path)
        ));
    }
    if matches!(method(&request.method)?.as_str(), "HEAD" | "CONNECT") {
        return Err(invalid!(
            "the client could not read the response to a {}; choose another method",
            request.method
        ));
    }
    request.patch.as_ref().map_or(Ok(()), check_patch)
}

fn check_response(fault: &HttpFault) -> Result<(), Invalid> {
    let Some(response) = &fault.response else {
        return Ok(());
    };
    if !status_has_body(response.status) {
        return Err(invalid!(
            "a {} cannot carry the server's body; give it as the fault's own status",
            response.status
        ));
    }
    let changes_body = |patch: &HttpPatch| !patch.body.is_empty() || !patch.merge_json.is_empty();
    let is_rewritten = response.status != 0 || response.patch.as_ref().is_some_and(changes_body);
    if is_rewritten && (fault.status != 0 || !fault.grpc_status.is_empty()) {
        return Err(invalid!(
            "the fault gives the answer itself, so only its headers can be changed here"
        ));
    }
    response.patch.as_ref().map_or(Ok(()), check_patch)
}

fn check_patch(patch: &HttpPatch) -> Result<(), Invalid> {
    if *patch == HttpPatch::default() {
        return Err(invalid!("its patch changes nothing; leave that out"));
    }
    check_headers(patch.set_headers.iter().chain(&patch.add_headers))?;
    let written = patch.set_headers.keys().chain(patch.add_headers.keys());
    for name in written.chain(&patch.remove_headers) {
        check_name(name)?;
        refuse_framing(name)?;
    }
    Ok(())
}

pub(crate) fn refuse_framing(name: &str) -> Result<(), Invalid> {
    if FRAMING_HEADERS.contains(&name.to_ascii_lowercase().as_str()) {
        return Err(invalid!(
            "{name} belongs to the connection, and cannot be changed"
        ));
    }
    Ok(())
}

pub(crate) fn check_headers<'a>(
    headers: impl IntoIterator<Item = (&'a String, &'a String)>,
) -> Result<(), Invalid> {
    for (name, value) in headers {
        check_name(name)?;
        if value.chars().any(|c| c.is_control() && c != '\t') {
            return Err(invalid!(
                "the value of {name} has a line break or another control character"
            ));
        }
        if value.trim_ascii() != value {
            return Err(invalid!(
                "the value of {name} starts or ends with a space; remove that"
            ));
        }
    }
    Ok(())
}

fn check_name(name: &str) -> Result<(), Invalid> {
    let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
    match name.char_indices().find(|(_, c)| !is_token(*c)) {
        None => Ok(()),
        // What follows may be a secret that was meant as the value.
        Some((place, other)) => Err(invalid!(
            "a header's name cannot start {}; write NAME=VALUE",
            quoted(&format!("{}{other}", &name[..place]))
        )),
    }
}
