//! Finds the main file of a master's configuration, as nginx itself does.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::master::Master;
use crate::Result;
use crate::error::{Doing, error};
use crate::linux::host;
use crate::storage::regular;

/// What `nginx -V` prints before the options that it was built with.
const BUILD_OPTIONS: &[u8] = b"configure arguments:";

const DEFAULT_PREFIX: &str = "/usr/local/nginx";
const DEFAULT_FILE: &str = "conf/nginx.conf";

const MAX_PROGRAM_BYTES: u64 = 64 << 20;
const BLOCK_BYTES: usize = 64 << 10;

/// The last value of `-c` or `-p`. A title joins the arguments with spaces, so a value runs up to
/// the next option.
fn option(command_line: &str, letter: char) -> Option<&str> {
    let is_option = |at: &usize| command_line[at + 2..].starts_with(char::is_alphabetic);
    let dashes = command_line.match_indices(" -").map(|(at, _)| at);
    let mut bounds: Vec<_> = dashes.filter(is_option).collect();
    bounds.push(command_line.len());
    let mut options = bounds
        .windows(2)
        .map(|pair| &command_line[pair[0] + 2..pair[1]]);
    options
        .rfind(|option| option.starts_with(letter))
        .map(|option| option[1..].trim())
}

fn build_option<'a>(options: &'a str, name: &str) -> Option<&'a str> {
    let mut words = options.split_whitespace().rev();
    let value = words.find_map(|word| word.strip_prefix(name)?.strip_prefix('='))?;
    Some(value.trim_matches('\''))
}

fn build_options(master: &Master) -> Result<String> {
    let what = "read the program of nginx";
    let program = File::open(format!("/proc/{}/exe", master.process.pid)).doing(what)?;
    let mut program = program.take(MAX_PROGRAM_BYTES);
    let finder = memchr::memmem::Finder::new(BUILD_OPTIONS);
    // Two blocks at a time, so that the text lies whole in one such window.
    let mut window = Vec::new();
    loop {
        window.drain(..window.len().saturating_sub(BLOCK_BYTES));
        let mut block = program.by_ref().take(BLOCK_BYTES as u64);
        if block.read_to_end(&mut window).doing(what)? == 0 {
            return Err(error!(
                Refused,
                "the program of nginx does not say where its configuration is; start it with -c \
                 and an absolute path"
            ));
        }
        if let Some(start) = finder.find(&window)
            && let Some(length) = memchr::memchr(0, &window[start..])
        {
            return Ok(String::from_utf8_lossy(&window[start..start + length]).into_owned());
        }
    }
}

/// As the master sees it.
pub fn main_file(master: &Master) -> Result<PathBuf> {
    let given = option(&master.command_line, 'c');
    if let Some(path) = given.filter(|path| path.starts_with('/')) {
        return Ok(path.into());
    }
    let built = build_options(master)?;
    let file = given.or(build_option(&built, "--conf-path"));
    let prefix = option(&master.command_line, 'p').or(build_option(&built, "--prefix"));
    let path = Path::new(prefix.unwrap_or(DEFAULT_PREFIX)).join(file.unwrap_or(DEFAULT_FILE));
    if path.is_absolute() {
        return Ok(path);
    }
    let what = "find the working folder of nginx";
    let pid = master.process.pid;
    let folder = File::open(format!("/proc/{pid}/cwd")).doing(what)?;
    let root = host::open_root_of(pid).doing(what)?;
    Ok(regular::resolved(root, folder)?.join(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_are_read_from_a_title() {
        let line = "nginx -g daemon off; worker_priority -5; -p/srv/my site -c a -c conf/b-c.conf";
        assert_eq!(option(line, 'c'), Some("conf/b-c.conf"));
        assert_eq!(option(line, 'p'), Some("/srv/my site"));
        assert_eq!(option("nginx -g daemon on;", 'c'), None);
        let built =
            "configure arguments: --prefix=/a --with-cc-opt='-g -O2' --conf-path='/b.conf'\n";
        assert_eq!(build_option(built, "--conf-path"), Some("/b.conf"));
        assert_eq!(build_option(built, "--conf"), None);
    }
}
