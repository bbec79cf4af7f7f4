//! IOChaos.

use std::path::Path;

use serde_json::{Value, json};

use crate::plugin::convert::fields::{Fields, compact};
use crate::plugin::convert::{operations, parts};

/// The files that a glob matches.
#[derive(Debug, PartialEq)]
struct Files<'a> {
    folder: &'a str,
    name: Option<&'a str>,
    /// Whether the glob reaches into subfolders, as faultd always does.
    is_deep: bool,
}

pub fn fault(spec: &mut Fields) -> Value {
    let settings = match spec.text("action").as_deref() {
        Some("latency") => Ok(json!({"delay": spec.required_text("delay")})),
        Some("fault") => Ok(json!({"error": spec.required_text("errno")})),
        Some("mistake") => {
            Err("it corrupts data, which no undo can bring back; use the action fault")
        }
        Some("attrOverride") => Err(
            "false attributes need FUSE, whose death breaks the mount; the fault file changes a \
             file's mode, and puts it back",
        ),
        _ => Err("it must be latency or fault"),
    };
    for key in ["delay", "attr", "mistake"] {
        spec.leave_out(key, "Chaos Mesh ignores it for this action");
    }
    if spec.text("errno").is_some_and(|errno| errno != "0") {
        spec.warn("errno", "Chaos Mesh ignores it for this action");
    }
    let percent = spec.number("percent");
    if percent.is_some_and(|share| !(1..=100).contains(&share)) {
        spec.error("percent", "it must be 1 to 100");
    }
    let chosen = operations::from_fuse(&spec.texts("methods"));
    let chosen = chosen.inspect_err(|why| spec.error("methods", why));
    spec.warn("methods", operations::PER_CALL);

    let glob = spec.text("path").unwrap_or("/**".into());
    let volume = spec.required_text("volumePath").unwrap_or("/".into());
    let files = files(&volume, &glob).inspect_err(|why| spec.error("path", why));
    let settings = settings.inspect_err(|why| spec.error("action", why));
    let (Ok(mut settings), Ok(files), Ok(chosen)) = (settings, files, chosen) else {
        return Value::Null;
    };
    if !files.is_deep {
        spec.warn("path", "faultd also matches such names in its subfolders");
    }
    settings["path"] = files.folder.into();
    settings["name"] = Vec::from_iter(files.name).into();
    settings["operation"] = chosen.into();
    settings["percent"] = percent.filter(|share| (1..100).contains(share)).into();
    parts::spell(spec, &json!({"io": compact(settings)}))
}

/// Chaos Mesh matches the glob against a file's whole path, and its `*` stops at a slash.
fn files<'a>(volume: &'a str, glob: &'a str) -> Result<Files<'a>, &'static str> {
    let (above, last) = glob.rsplit_once('/').unwrap_or(("", glob));
    let (folder, name, is_deep) = match (above.strip_suffix("**"), last) {
        (_, "**") => (above, "*", true),
        (Some(folder), _) if folder.is_empty() || folder.ends_with('/') => (folder, last, true),
        _ => (above, last, false),
    };
    if folder.contains(['*', '?']) || glob.contains('[') || name.contains("**") {
        return Err("faultd takes a folder and a name; write it as in /data/**/*.log");
    }
    let folder = folder.trim_end_matches('/');
    let folder = if name.is_empty() || glob.split('/').any(|part| part == "..") {
        return Err("it matches no file; write it as in /data/**/*");
    } else if Path::new(folder).starts_with(volume) {
        folder
    } else if is_deep && Path::new(volume).starts_with(folder) {
        volume
    } else {
        return Err(
            "it matches no file in volumePath; write it as that folder with /**/* after it",
        );
    };
    Ok(Files {
        folder,
        name: Some(name).filter(|name| *name != "*"),
        is_deep,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_reaches_no_further_than_its_volume() {
        for (glob, folder, name, is_deep) in [
            ("/**", "/data", None, true),
            ("**/*", "/data", None, true),
            ("/data/**/*", "/data", None, true),
            ("/data/db/**", "/data/db", None, true),
            ("/**/*.wal", "/data", Some("*.wal"), true),
            ("/data/db/log?", "/data/db", Some("log?"), false),
            ("/data/*", "/data", None, false),
        ] {
            let expected = Files {
                folder,
                name,
                is_deep,
            };
            assert_eq!(files("/data", glob), Ok(expected), "{glob}");
        }
        for glob in [
            "*",
            "/data",
            "/data/",
            "/database/**",
            "/data/*/x",
            "/data/[ab]",
            "/data/../etc/**",
        ] {
            assert!(files("/data", glob).is_err(), "{glob}");
        }
    }
}
