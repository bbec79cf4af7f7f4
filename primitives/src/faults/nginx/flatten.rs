//! Reads a configuration into one text, with each included file in place of its `include`.
//!
//! So only the main file needs a cover, and nginx loads exactly what was examined.

use std::ops::Range;
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use glob::{MatchOptions, Pattern};
use rustix::fs::OFlags;

use super::master::Master;
use super::parser;
use super::syntax::{self, Directive, Splice};
use crate::Result;
use crate::error::{Doing, error};
use crate::linux::host;
use crate::linux::identity::Identity;
use crate::storage::regular::{self, shown};

pub const MAX_BYTES: u64 = 16 << 20;

/// Files, and entries of the folders that a pattern is matched in.
const MAX_ENTRIES: usize = 20_000;
const MAX_DEPTH: usize = 16;

const WILDCARDS: [char; 3] = ['*', '?', '['];

#[derive(Debug, Clone)]
pub struct Flattened {
    pub text: Vec<u8>,
    /// The parts of it that are not the main file's, in order.
    included: Vec<Range<usize>>,
    /// The file, symlink or folder that changed last, and when.
    pub newest: (SystemTime, PathBuf),
}

impl Flattened {
    pub fn parse(&self) -> Result<Directive> {
        let mut top = parser::parse(&self.text)
            .map_err(|why| error!(Refused, "the configuration {why}; see `nginx -t`"))?;
        top.mark_included(&self.included);
        Ok(top)
    }
}

/// Runs `work` with the master's root and its rights, so that it reads nothing which nginx could not.
pub fn as_master<T: Send>(
    master: &Master,
    work: impl FnOnce(OwnedFd) -> Result<T> + Send,
) -> Result<T> {
    let identity = Identity::of(master.process).ok_or_else(|| master.gone())?;
    let root = host::open_root_of(master.process.pid).doing("open the root of nginx")?;
    let result = identity.run(|| Ok(work(root)));
    result.doing("take the identity of nginx")?
}

pub fn read(master: &Master, main_file: &Path) -> Result<Flattened> {
    as_master(master, |root| read_in(root, main_file))
}

fn read_in(root: OwnedFd, main_file: &Path) -> Result<Flattened> {
    let mut reader = Reader {
        root,
        folder: main_file.parent().unwrap_or(main_file),
        newest: (SystemTime::UNIX_EPOCH, PathBuf::new()),
        bytes: 0,
        entries: 0,
    };
    let (text, splices) = reader.file(main_file, 0)?;
    let mut included = Vec::new();
    let mut added = 0;
    let mut removed = 0;
    for (range, new) in &splices {
        let start = range.start + added - removed;
        included.push(start..start + new.len());
        added += new.len();
        removed += range.len();
    }
    Ok(Flattened {
        text: syntax::spliced(&text, splices),
        included,
        newest: reader.newest,
    })
}

struct Reader<'a> {
    root: OwnedFd,
    /// Where a relative `include` starts.
    folder: &'a Path,
    newest: (SystemTime, PathBuf),
    bytes: u64,
    entries: usize,
}

impl Reader<'_> {
    fn count(&mut self, entries: usize, bytes: usize) -> Result<()> {
        self.entries += entries;
        self.bytes += bytes as u64;
        if self.entries > MAX_ENTRIES || self.bytes > MAX_BYTES {
            return Err(error!(
                Refused,
                "the configuration has more than {MAX_ENTRIES} files or 16Mi; use the http fault"
            ));
        }
        Ok(())
    }

    /// The time of its last change of any kind, which no program can set back.
    fn note_change(&mut self, path: &Path, metadata: &std::fs::Metadata) {
        let seconds = Duration::from_secs(metadata.ctime().unsigned_abs());
        let fraction = Duration::from_nanos(metadata.ctime_nsec().unsigned_abs());
        let time = SystemTime::UNIX_EPOCH + seconds + fraction;
        if time > self.newest.0 {
            self.newest = (time, path.to_owned());
        }
    }

    /// A symlink may have been turned to an old file.
    fn note_symlinks(&mut self, path: &Path) {
        for part in path.ancestors() {
            let found = host::open_in(&self.root, part, OFlags::PATH | OFlags::NOFOLLOW);
            if let Ok(metadata) = found.and_then(|found| std::fs::File::from(found).metadata())
                && metadata.is_symlink()
            {
                self.note_change(part, &metadata);
            }
        }
    }

    /// Its text, and what takes the place of each `include` there.
    fn file(&mut self, path: &Path, depth: usize) -> Result<(Vec<u8>, Vec<Splice>)> {
        let unfit = |why: &str| {
            let path = shown(path);
            error!(
                Refused,
                "{path} {why}; see `nginx -t`, and reload nginx once that passes"
            )
        };
        if depth > MAX_DEPTH {
            return Err(unfit("includes itself, or lies too deep among includes"));
        }
        let found = regular::find(&self.root, path)?;
        let text = regular::read(&found, path, MAX_BYTES)?;
        self.count(1, text.len())?;
        self.note_change(path, &found.metadata().doing("examine a file of nginx")?);
        self.note_symlinks(path);
        // Most of a configuration's bytes are in lists, such as that of media types.
        if memchr::memmem::find(&text, b"include").is_none() && depth > 0 {
            return Ok((text, Vec::new()));
        }
        let mut splices = Vec::new();
        self.expand(&parser::parse(&text).map_err(unfit)?, depth, &mut splices)?;
        Ok((text, splices))
    }

    fn expand(&mut self, block: &Directive, depth: usize, splices: &mut Vec<Splice>) -> Result<()> {
        for directive in &block.children {
            let ("include", [pattern], None) = (
                directive.name.as_str(),
                &directive.arguments[..],
                &directive.body,
            ) else {
                self.expand(directive, depth, splices)?;
                continue;
            };
            let mut included = Vec::new();
            for path in self.matches(&self.folder.join(pattern))? {
                let (text, inner) = self.file(&path, depth + 1)?;
                included.extend(syntax::spliced(&text, inner));
                // Its last line may be a comment.
                included.push(b'\n');
            }
            splices.push((directive.span.clone(), included));
        }
        Ok(())
    }

    /// As glob(3) finds them.
    fn matches(&mut self, pattern: &Path) -> Result<Vec<PathBuf>> {
        if !pattern.to_string_lossy().contains(WILDCARDS) {
            return Ok(vec![pattern.to_owned()]);
        }
        let mut paths = vec![PathBuf::new()];
        for part in pattern {
            let part = part.to_string_lossy();
            let mut longer = Vec::new();
            for path in paths {
                if part.contains(WILDCARDS) {
                    longer.extend(self.entries(&path, &part)?);
                } else {
                    longer.push(path.join(&*part));
                }
            }
            paths = longer;
        }
        paths.retain(|path| {
            host::open_in(&self.root, path, OFlags::PATH | OFlags::NOFOLLOW).is_ok()
        });
        paths.sort_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
        Ok(paths)
    }

    fn entries(&mut self, folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
        let what = format_args!("match {pattern:?} in {}", shown(folder));
        // To the library, two stars mean any depth.
        let pattern = Pattern::new(&pattern.replace("**", "*").replace("[^", "[!")).doing(what)?;
        let options = MatchOptions {
            require_literal_leading_dot: true,
            ..MatchOptions::new()
        };
        let Ok(opened) = host::open_in(&self.root, folder, OFlags::PATH | OFlags::DIRECTORY) else {
            return Ok(Vec::new());
        };
        let opened = std::fs::File::from(opened);
        // A file may have been taken out, or an old one linked in.
        self.note_change(folder, &opened.metadata().doing(what)?);
        let mut found = Vec::new();
        for entry in std::fs::read_dir(host::path_of(&opened))
            .into_iter()
            .flatten()
        {
            self.count(1, 0)?;
            let name = entry.doing(what)?.file_name();
            if pattern.matches_with(&name.to_string_lossy(), options) {
                found.push(folder.join(name));
            }
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn flattened(files: &[(&str, &str)]) -> Result<Flattened> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = root.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        let root = std::fs::File::open(root.path()).unwrap();
        read_in(root.into(), Path::new("/etc/main"))
    }

    #[test]
    fn includes_are_followed_as_nginx_follows_them() {
        let files = [
            (
                "etc/main",
                "a { include 'd/*.conf'; } # include x;\ninclude none/*;",
            ),
            ("etc/d/2.conf", "include /other;"),
            ("etc/d/10.conf", "ten; # end"),
            ("etc/d/.hidden.conf", "hidden;"),
            ("other", "other;"),
        ];
        assert_eq!(
            flattened(&files).unwrap().text,
            b"a { ten; # end\nother;\n\n } # include x;\n"
        );
    }

    #[test]
    fn the_main_files_blocks_are_numbered_first() {
        let files = [
            ("etc/main", "include a; server own {} include a;"),
            ("etc/a", "server other {}"),
        ];
        let top = flattened(&files).unwrap().parse().unwrap();
        let servers = top.choose("server", None).unwrap();
        let names: Vec<_> = servers.iter().map(|server| &server.arguments[0]).collect();
        assert_eq!(names, ["own", "other", "other"]);
    }

    #[test]
    fn a_circle_of_includes_is_refused() {
        let error = flattened(&[("etc/main", "include main; include main;")]).unwrap_err();
        assert!(error.message.contains("includes itself"), "{error}");
    }
}
