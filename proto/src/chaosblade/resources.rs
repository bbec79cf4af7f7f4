//! ChaosBlade's targets `cpu`, `mem` and `disk`.

use serde_json::{Value, json};

use super::{Flags, Mistake, illegal, missing};
use crate::quantity;
use crate::v1::Unit;

const MAX_THREADS: u64 = 1024;

/// `dd` passes a larger block on in pieces, so the disk sees no difference.
const MAX_BLOCK_BYTES: f64 = (64 << 20) as f64;
const PIECE: &str = "16Mi";

pub(super) fn cpu(flags: &mut Flags) -> Result<Value, Mistake> {
    let percent = flags.with_unit("cpu-percent", "%")?;
    let count = flags.limit("cpu-count")?;
    let index = flags.take("cpu-index");
    let cpus = flags.take("cpu-list").or(index);
    let threads = count.filter(|_| cpus.is_none());
    Ok(json!({
        "cpu": {
            "percent": percent.unwrap_or("100%".into()),
            "cpus": cpus,
            "threads": threads.map(|count| count.min(MAX_THREADS)),
            "ramp": flags.with_unit("climb-time", "s")?,
        },
    }))
}

pub(super) fn memory(flags: &mut Flags) -> Result<Value, Mistake> {
    // Ours gives way before the kernel would kill it.
    flags.switch("avoid-being-killed")?;
    let counts_cache = flags.switch("include-buffer-cache")?;
    let percent = flags.with_unit("mem-percent", "%")?;
    let reserve = flags.with_unit("reserve", "Mi")?;
    let leave = reserve.filter(|_| percent.is_none());
    let percent = percent.or(leave.is_none().then(|| "100%".into()));
    let rate = flags.with_unit("rate", "Mi")?.filter(|rate| rate != "0Mi");
    let mut settings = json!({
        "percent": percent,
        "leave": leave,
        "rate": rate.unwrap_or("100Mi".into()),
    });
    match flags.take("mode").as_deref() {
        None | Some("ram") => settings["count-cache"] = counts_cache.into(),
        Some("cache") => settings["mode"] = "cache".into(),
        Some(other) => return illegal("mode", other, "ram or cache"),
    }
    Ok(json!({"memory": settings}))
}

pub(super) fn disk_burn(flags: &mut Flags) -> Result<Value, Mistake> {
    let read = flags.switch("read")?;
    let write = flags.switch("write")?;
    if !read && !write {
        return missing("read|write");
    }
    let size = flags.with_unit("size", "Mi")?.unwrap_or("10Mi".into());
    let bytes = quantity::amount(Unit::Bytes, &size, false);
    let is_large = bytes.is_ok_and(|bytes| bytes > MAX_BLOCK_BYTES);
    Ok(json!({
        "disk-burn": {
            "path": flags.take("path").unwrap_or("/".into()),
            "read": read,
            "write": write,
            "block": if is_large { PIECE } else { &size },
        },
    }))
}

pub(super) fn disk_fill(flags: &mut Flags) -> Result<Value, Mistake> {
    let levels = [
        ("percent", flags.with_unit("percent", "%")?),
        ("leave", flags.with_unit("reserve", "Mi")?),
        ("size", flags.with_unit("size", "Mi")?),
    ];
    let Some((key, level)) = levels.into_iter().find(|(_, level)| level.is_some()) else {
        return missing("size|percent|reserve");
    };
    Ok(json!({
        "disk-fill": {
            "path": flags.take("path").unwrap_or("/".into()),
            key: level,
            // ChaosBlade writes until the disk is full, and calls that a success.
            "up-to": (key == "size").then_some(true),
            "unlinked": flags.switch("retain-handle")?.then_some(true),
        },
    }))
}
