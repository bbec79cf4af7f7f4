//! ChaosBlade's targets `systemd` and `nginx`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Actions, Flags, ILLEGAL, Mistake, UNSUPPORTED, illegal, missing, mistake};
use crate::text::quoted;

pub(super) const ACTIONS: &[(&str, Actions)] = &[
    ("systemd", &[&["stop", "s"]]),
    (
        "nginx",
        &[&["crash"], &["restart"], &["config"], &["response"]],
    ),
];

pub(super) fn systemd(flags: &mut Flags) -> Result<Value, Mistake> {
    Ok(json!({"systemd-stop": {"unit": flags.required("service")?}}))
}

pub(super) fn nginx(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    let mut settings = match action {
        "config" => config(flags)?,
        "response" => response(flags)?,
        _ => json!({}),
    };
    settings["program"] = flags.take("nginx-path").into();
    settings["listening-port"] = flags.number("listening-port")?.into();
    Ok(json!({format!("nginx-{action}"): settings}))
}

/// `a=b;c=d`, which may end in a semicolon.
fn pairs(flag: &str, text: &str) -> Result<BTreeMap<String, String>, Mistake> {
    let mut pairs = BTreeMap::new();
    for pair in text.split(';').filter(|pair| !pair.trim().is_empty()) {
        let (name, value) = pair.split_once('=').unwrap_or_default();
        let earlier = pairs.insert(name.trim().to_owned(), value.trim().to_owned());
        if name.trim().is_empty() || earlier.is_some() {
            // A header's value may be a secret, so it is not repeated.
            return mistake(
                ILLEGAL,
                format!(
                    "illegal `{flag}` parameter value; give NAME=VALUE;NAME=VALUE, each name once"
                ),
            );
        }
    }
    Ok(pairs)
}

fn config(flags: &mut Flags) -> Result<Value, Mistake> {
    match flags.required("mode")?.as_str() {
        "file" => Ok(json!({"file": flags.required("file")?})),
        "cmd" => Ok(json!({
            "block": flags.required("block")?,
            "set": pairs("set-config", &flags.required("set-config")?)?,
        })),
        other => illegal("mode", other, "file or cmd"),
    }
}

fn response(flags: &mut Flags) -> Result<Value, Mistake> {
    let path = match (flags.take("path"), flags.take("regex")) {
        (Some(path), None) if path.contains(['*', '?']) => {
            return illegal("path", &path, "one exact path, or a `regex`");
        }
        (Some(path), None) => path,
        (None, Some(pattern)) => glob_of(&pattern)?,
        (None, None) => return missing("path|regex"),
        (Some(_), Some(pattern)) => return illegal("regex", &pattern, "it or `path`, not both"),
    };
    let content_type = match flags.take("type").as_deref() {
        None | Some("json") => "application/json",
        Some("txt") => "text/plain;charset=utf-8",
        Some(other) => return illegal("type", other, "json or txt"),
    };
    let mut headers = pairs("header", &flags.take("header").unwrap_or_default())?;
    let mut names = headers.keys();
    if !names.any(|name| name.eq_ignore_ascii_case("content-type")) {
        headers.insert("Content-Type".into(), content_type.into());
    }
    Ok(json!({
        "path": path,
        "status": flags.number("code")?.unwrap_or(200),
        "body": flags.take("body"),
        "header": headers,
        "server": flags.number("server")?.unwrap_or(0),
    }))
}

/// ChaosBlade looks for a Lua pattern anywhere in the path.
fn glob_of(pattern: &str) -> Result<String, Mistake> {
    let (mut glob, rest) = match pattern.strip_prefix('^') {
        Some(rest) => (String::new(), rest),
        None => ("*".to_owned(), pattern),
    };
    let (rest, ending) = rest
        .strip_suffix('$')
        .map_or((rest, "*"), |rest| (rest, ""));
    let mut characters = rest.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '.' => glob.push_str(match characters.next_if(|c| "*-+".contains(*c)) {
                Some('+') => "?*",
                Some(_) => "*",
                None => "?",
            }),
            '%' if characters.peek().is_some_and(|c| ".-+()$".contains(*c)) => {
                glob.extend(characters.next());
            }
            '%' | '[' | '(' | ')' | '*' | '+' | '-' | '?' => {
                return mistake(
                    UNSUPPORTED,
                    format!(
                        "the regex {} is not supported by faultd; use only text, ^, $, ., .*, .+ \
                         and escapes such as %-",
                        quoted(pattern)
                    ),
                );
            }
            plain => glob.push(plain),
        }
    }
    Ok((glob + ending).replace("**", "*"))
}
