//! FUSE's operations, by which both tools choose I/O, as those of the fault `io`.

use faultd_proto::text::quoted;

/// Those that have the same name here.
const SHARED: [&str; 13] = [
    "read", "write", "open", "create", "fsync", "unlink", "rename", "mkdir", "rmdir", "setattr",
    "link", "symlink", "readlink",
];

pub const PER_CALL: &str = "faultd acts on each system call, also where the page cache would \
                            have answered it, and counts a folder's open, read and fsync as a file's";

pub fn from_fuse(methods: &[String]) -> Result<Vec<String>, String> {
    let methods = Vec::from_iter(methods.iter().map(|method| method.trim().to_lowercase()));
    let is_listed = |name: &str| methods.iter().any(|method| method == name);
    let mut operations = Vec::new();
    for method in &methods {
        match method.as_str() {
            "getattr" => operations.push("stat".to_owned()),
            name if SHARED.contains(&name) => operations.push(name.to_owned()),
            // Alone, it would widen the fault from folders to every file.
            "opendir" | "readdir" | "fsyncdir" if is_listed(method.trim_end_matches("dir")) => {}
            _ => {
                return Err(format!(
                    "faultd has no hook for {} alone; keep to getattr, {}",
                    quoted(method),
                    SHARED.join(", ")
                ));
            }
        }
    }
    Ok(operations)
}
