//! The errand that reads the target's binaries. They are untrusted, so it parses them as `nobody`,
//! with no capability and within limits.

use std::fs::File;
use std::os::fd::OwnedFd;
use std::path::Path;
use std::time::Duration;

use faultd_proto::calls;
use faultd_proto::text::{printable, quoted};
use rustix::fs::OFlags;
use rustix::process::{Resource, Rlimit};
use serde::{Deserialize, Serialize};

use super::actions;
use super::binary::Binary;
use super::places::{self, Place};
use super::site::{Action, Site};
use crate::Result;
use crate::error::{Doing, error};
use crate::fault::errand::Errand;
use crate::linux::breakpoint::MAX_PER_THREAD;
use crate::linux::host;
use crate::linux::mappings::{FileId, Mapping};
use crate::linux::privileges::{self, NOBODY};

/// Of its own memory. The files are mapped, and do not count.
const MAX_MEMORY_BYTES: u64 = 1 << 30;

/// Where distributions install the symbols of their packages, by build ID.
const DEBUG_FOLDER: &str = "/usr/lib/debug/.build-id";

/// The texts are as the API has them, and empty where they were not given.
#[derive(Serialize, Deserialize)]
pub struct Search {
    /// The process in whose root debug files are looked for.
    pub root_of: u32,
    /// Each file once, with a thread that has it. The program's own comes first.
    pub mappings: Vec<(u32, Mapping)>,
    pub debug_file: String,
    pub function: String,
    pub line: String,
    pub delay: Duration,
    pub return_value: String,
    pub assignment: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Found {
    pub sites: Vec<Site>,
    /// Whether a function is to return a value though its type is not known.
    pub has_unchecked_type: bool,
}

/// Opens a file that has been found with `O_PATH`, unless it is a device or a pipe.
fn open_regular(found: std::io::Result<OwnedFd>) -> Option<File> {
    let found = File::from(found.ok()?);
    found.metadata().ok().filter(std::fs::Metadata::is_file)?;
    File::open(host::path_of(&found)).ok()
}

/// This reaches the very file that runs, even one that has been deleted or replaced.
fn open_mapped(thread: u32, mapping: &Mapping) -> Option<File> {
    let range = &mapping.addresses;
    let link = format!("/proc/{thread}/map_files/{:x}-{:x}", range.start, range.end);
    let found = rustix::fs::open(
        link,
        OFlags::PATH | OFlags::CLOEXEC,
        rustix::fs::Mode::empty(),
    );
    open_regular(found.map_err(Into::into))
}

pub fn file_name(mapping: &Mapping) -> &str {
    mapping.path.rsplit('/').next().unwrap_or_default()
}

fn give_up_privileges() -> Result<()> {
    let limit = |most| Rlimit {
        current: Some(most),
        maximum: Some(most),
    };
    rustix::process::setrlimit(Resource::Data, limit(MAX_MEMORY_BYTES))
        .doing("limit its memory")?;
    rustix::process::setrlimit(Resource::Nproc, limit(0)).doing("limit its processes")?;
    privileges::drop_to(NOBODY, &[])
}

fn add_installed_symbols(binary: &mut Binary, root: &OwnedFd) {
    let id = hex::encode(binary.build_id().unwrap_or_default());
    if let Some((folder, name)) = id.split_at_checked(2) {
        let path = format!("{DEBUG_FOLDER}/{folder}/{name}.debug");
        if let Some(file) = open_regular(host::open_in(root, Path::new(&path), OFlags::PATH)) {
            binary.add_debug_file(&file);
        }
    }
}

impl Search {
    /// Opens the files as root, and parses none of them until it is root no more.
    fn read_binaries(&self) -> Result<(Vec<FileId>, Vec<Binary>)> {
        let root = host::open_root_of(self.root_of).doing("open the target's root")?;
        let open = |(thread, mapping)| Some((mapping, open_mapped(thread, mapping)?));
        let each = self
            .mappings
            .iter()
            .map(|(thread, mapping)| (*thread, mapping));
        let files: Vec<_> = each.filter_map(open).collect();
        let debug_file = open_regular(host::open_in(
            &root,
            Path::new(&self.debug_file),
            OFlags::PATH,
        ));
        give_up_privileges()?;

        let read = |(mapping, file): (&Mapping, File)| {
            let binary = Binary::read(file_name(mapping).to_owned(), &file)?;
            Some((mapping.file.clone(), binary))
        };
        let (ids, mut binaries): (Vec<_>, Vec<_>) = files.into_iter().filter_map(read).unzip();
        binaries
            .iter_mut()
            .for_each(|binary| add_installed_symbols(binary, &root));
        if !self.debug_file.is_empty() {
            let shown = quoted(&self.debug_file);
            let file = debug_file
                .ok_or_else(|| error!(NotFound, "the target has no file {shown}; copy it there"))?;
            if !binaries
                .iter_mut()
                .any(|binary| binary.add_debug_file(&file))
            {
                return Err(error!(
                    Refused,
                    "{shown} has the build ID of none of the target's binaries; give the symbols \
                     of the build that runs"
                ));
            }
        }
        Ok((ids, binaries))
    }

    fn places(&self, binaries: &[Binary]) -> Result<Vec<Place>> {
        let places = if self.line.is_empty() {
            places::of_function(&self.function, binaries)?
        } else {
            let (file, line) = calls::source_line(&self.line)?;
            places::of_line(file, line, binaries)?
        };
        if let Some(place) = places.iter().find(|place| binaries[place.binary].is_go()) {
            return Err(error!(
                Unsupported,
                "{} is a Go program, whose threads cannot be held or changed safely; use syscall",
                quoted(&binaries[place.binary].name)
            ));
        }
        if places.len() > MAX_PER_THREAD {
            let some = places.iter().take(MAX_PER_THREAD + 1);
            let shown: Vec<_> = some.map(|place| describe(place, binaries)).collect();
            return Err(error!(
                Refused,
                "that is in {} places, such as {}, and the processor watches {MAX_PER_THREAD} at \
                 most; give the function's parameters, the binary, or another line",
                places.len(),
                shown.join(", ")
            ));
        }
        Ok(places)
    }
}

fn describe(place: &Place, binaries: &[Binary]) -> String {
    const MAX_CHARACTERS: usize = 200;
    let name: String = place.name.chars().take(MAX_CHARACTERS).collect();
    printable(&format!("{name} in {}", binaries[place.binary].name))
}

impl Errand for Search {
    type Answer = Found;
    const NAME: &str = "read the target's symbols";
    const TIME_LIMIT: Duration = Duration::from_secs(15);
    const REMEDY: &str = "name the binary to look in, and check that it is not damaged";

    fn run(self) -> Result<Found> {
        let (ids, binaries) = self.read_binaries()?;
        let mut found = Found::default();
        for place in self.places(&binaries)? {
            let binary = &binaries[place.binary];
            let (action, address) = if !self.return_value.is_empty() {
                let value = calls::value(&self.return_value)?;
                let (action, is_checked) = actions::returning(binary, &place, value)?;
                found.has_unchecked_type |= !is_checked;
                (action, place.address)
            } else if !self.assignment.is_empty() {
                let (name, value) = calls::assignment(&self.assignment)?;
                actions::setting(&binaries, &place, name, value)?
            } else {
                (Action::Delay(self.delay), place.address)
            };
            let description = describe(&place, &binaries);
            let (offset, code) = binary
                .code_at(address)
                .ok_or_else(|| error!(Refused, "{description} is not code; name another place"))?;
            found.sites.push(Site {
                file: ids[place.binary].clone(),
                offset,
                code,
                action,
                description,
            });
        }
        Ok(found)
    }
}
