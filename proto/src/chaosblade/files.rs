//! ChaosBlade's targets `file` and `script`, and its `network dns`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{Actions, Flags, Mistake, illegal, missing};

pub(super) const ACTIONS: &[(&str, Actions)] = &[
    (
        "file",
        &[&["add"], &["append"], &["chmod"], &["delete"], &["move"]],
    ),
    ("script", &[&["delay"], &["exit"]]),
    ("network", &[&["dns"]]),
];

pub(super) const SWITCHES: &[&str] = &[
    "directory",
    "enable-base64",
    "auto-create-dir",
    "escape",
    "enable-backup",
    "delete-file",
];

pub(super) fn file(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    let path = flags.required("filepath")?;
    // Nothing is lost by force here: a deleted file comes back, and a move overwrites nothing.
    flags.switch("force")?;
    let mut settings = match action {
        "add" => {
            let directory = flags.switch("directory")?;
            // ChaosBlade writes it with echo.
            let content = content(flags)?.map(|text| text + "\n");
            json!({
                "add": true,
                "directory": directory,
                "content": content.filter(|_| !directory),
                "make-parents": flags.switch("auto-create-dir")?,
            })
        }
        "append" => append(flags)?,
        "chmod" => json!({"chmod": flags.required("mark")?}),
        "delete" => json!({"delete": true}),
        _ => json!({
            "move-to": flags.required("target")?,
            "make-parents": flags.switch("auto-create-dir")?,
        }),
    };
    settings["path"] = path.into();
    Ok(json!({"file": settings}))
}

fn content(flags: &mut Flags) -> Result<Option<String>, Mistake> {
    let is_encoded = flags.switch("enable-base64")?;
    let content = flags.take("content");
    let Some(encoded) = content.as_ref().filter(|_| is_encoded) else {
        return Ok(content);
    };
    // The `base64` program breaks its lines.
    let joined: String = encoded.split_whitespace().collect();
    match STANDARD.decode(joined).map(String::from_utf8) {
        Ok(Ok(text)) => Ok(Some(text)),
        _ => illegal("content", encoded, "UTF-8 text in base64"),
    }
}

fn append(flags: &mut Flags) -> Result<Value, Mistake> {
    let Some(mut line) = content(flags)? else {
        return missing("content");
    };
    if flags.switch("escape")? {
        line = unescape(&line);
    }
    // The lines are taken back in any case, where that is safe.
    if flags.switch("enable-backup")? {
        flags.switch("delete-file")?;
    }
    Ok(json!({
        "append": line + "\n",
        "count": flags.number("count")?,
        "every": flags.with_unit("interval", "s")?,
        "expand": true,
    }))
}

/// The escapes of `echo -e` that stand for one character.
fn unescape(text: &str) -> String {
    let escapes = [
        ("\\n", "\n"),
        ("\\t", "\t"),
        ("\\r", "\r"),
        ("\\a", "\x07"),
        ("\\b", "\x08"),
        ("\\e", "\x1b"),
        ("\\f", "\x0c"),
        ("\\v", "\x0b"),
    ];
    let in_part = |part: &str| {
        let replace = |text: String, (escape, character)| text.replace(escape, character);
        escapes.into_iter().fold(part.to_owned(), replace)
    };
    let parts: Vec<_> = text.split("\\\\").map(in_part).collect();
    parts.join("\\")
}

pub(super) fn script(action: &str, flags: &mut Flags) -> Result<Value, Mistake> {
    let mut settings = json!({
        "path": flags.required("file")?,
        "function": flags.required("function-name")?,
    });
    if action == "delay" {
        settings["delay"] = flags.required_with_unit("time", "ms")?.into();
    } else {
        settings["exit"] = flags.number("exit-code")?.unwrap_or(1).into();
        settings["message"] = flags.take("exit-message").into();
    }
    Ok(json!({"script": settings}))
}

pub(super) fn hosts(flags: &mut Flags) -> Result<Value, Mistake> {
    Ok(json!({"hosts": {"name": flags.required("domain")?, "answer": flags.required("ip")?}}))
}
