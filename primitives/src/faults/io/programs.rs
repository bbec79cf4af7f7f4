//! Loads the programs of `files.bpf.c`, and reads and writes their maps.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::MetadataExt;
use std::time::Duration;

use aya::maps::{self, Array, Map, MapData};
use aya_obj::Object;
use aya_obj::btf::Btf;
use faultd_proto::quantity;
use faultd_proto::text::with_causes;
use faultd_proto::v1::IoOperation;

use super::hooks::{self, unsupported};
use super::names::Names;
use super::roots::MAX_ROOTS;
use super::rule::Rule;
use crate::error::{Doing, error};
use crate::linux::bpf::{self, Program};
use crate::trace::{Effect, Tally};
use crate::{Error, Result};

/// Empty in a build that had no clang.
const OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/files.o"));

const MAY_WRITE: u32 = 0x2;
const MAY_READ: u32 = 0x4;

/// `state`, in the order of its members.
type State = [u64; 7];

/// A `struct thread`, in the order of its members.
pub type ThreadRecord = [u32; 3];

pub struct Programs {
    /// The programs run until these are closed.
    links: Vec<OwnedFd>,
    state: Array<MapData, State>,
    pub threads: maps::HashMap<MapData, u32, ThreadRecord>,
}

pub struct Counts {
    pub tally: Tally,
    /// How many times a thread has been sent its signal.
    pub signalled: u64,
}

pub fn check_build() -> Result<()> {
    if OBJECT.is_empty() {
        return Err(bpf::not_built());
    }
    Ok(())
}

fn refused(reason: impl std::error::Error) -> Error {
    unsupported(with_causes(&reason))
}

fn bytes_of(words: impl IntoIterator<Item = u64>) -> Vec<u8> {
    words.into_iter().flat_map(u64::to_ne_bytes).collect()
}

/// The programs' constants, by name.
fn constants(rule: &Rule) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let names = Names::compile(&rule.names);
    let names = names.ok_or_else(|| error!(Invalid, "the names are too long together"))?;
    let namespace = std::fs::metadata("/proc/self/ns/pid").doing("find the PID namespace")?;
    let namespace = u32::try_from(namespace.ino()).doing("find the PID namespace")?;
    let mut roots = bytes_of(rule.roots.iter().flat_map(|root| [root.device, root.inode]));
    roots.resize(MAX_ROOTS * size_of::<[u64; 2]>(), 0);
    let root_count = u32::try_from(rule.roots.len()).doing("count the mounts")?;
    let access = |operation, bit| if rule.has(operation) { bit } else { 0 };
    let accesses = access(IoOperation::Read, MAY_READ) | access(IoOperation::Write, MAY_WRITE);
    let error = match rule.effect {
        Effect::Fail(errno) => errno,
        Effect::Delay(_) => 0,
    };
    let share = quantity::whole(rule.percent / 100.0 * (f64::from(u32::MAX) + 1.0));
    Ok(vec![
        ("cgroup_id", bytes_of([rule.cgroup.id()])),
        ("is_cgroup_v2", vec![rule.cgroup.is_v2().into()]),
        ("pid_namespace", namespace.to_ne_bytes().into()),
        ("roots", roots),
        ("root_count", root_count.to_ne_bytes().into()),
        ("accesses", accesses.to_ne_bytes().into()),
        ("watches_syncs", vec![rule.has(IoOperation::Fsync).into()]),
        ("error", error.to_ne_bytes().into()),
        ("share", bytes_of([share])),
        ("first_states", bytes_of([names.first_states])),
        ("last_states", bytes_of([names.last_states])),
        ("enters", bytes_of(names.enters)),
        ("stays", bytes_of(names.stays)),
    ])
}

/// Makes the object's maps, and points its programs at them.
fn make_maps(object: &mut Object) -> Result<HashMap<String, MapData>> {
    let described = std::mem::take(&mut object.maps);
    let mut made = HashMap::new();
    for (name, description) in &described {
        // Without the types of its key and value, which the kernel has not been given.
        let plain = aya_obj::Map::new_from_params(
            description.map_type(),
            description.key_size(),
            description.value_size(),
            description.max_entries(),
            description.map_flags(),
        );
        let map = MapData::create(plain, name, None).map_err(refused)?;
        if name.starts_with(".rodata") {
            bpf::fill_and_freeze(&map, description.data()).map_err(refused)?;
        }
        made.insert(name.clone(), map);
    }
    let each = made.iter().filter_map(|(name, map)| {
        Some((
            name.as_str(),
            map.fd().as_fd().as_raw_fd(),
            described.get(name)?,
        ))
    });
    object
        .relocate_maps(each, &HashSet::new())
        .map_err(refused)?;
    Ok(made)
}

impl Programs {
    /// They choose nothing until they are given a deadline. `name` shows in `bpftool prog`.
    pub fn attach(rule: &Rule, name: &str) -> Result<Self> {
        let types = hooks::kernel_types()?;
        let mut object = Object::parse(OBJECT).map_err(refused)?;
        let constants = constants(rule)?;
        let required = constants
            .iter()
            .map(|(name, value)| (*name, (&value[..], true)));
        object.patch_map_data(required.collect()).map_err(refused)?;
        let layouts = Btf::parse(&types.bytes, object.endianness).map_err(refused)?;
        object.relocate_btf(&layouts).map_err(refused)?;
        let mut made = make_maps(&mut object)?;

        let functions: BTreeSet<_> = rule.operations().flat_map(hooks::functions_of).collect();
        let places = functions.iter().map(|function| function.find(&types));
        let on_return = rule.needs_tracer().then(|| hooks::on_return(&types));
        let mut links = Vec::new();
        for place in places.chain(on_return) {
            let (hook, wanted) = place?;
            let key = object
                .programs
                .get(&wanted)
                .map(|found| found.function_key());
            let function = key.and_then(|key| object.functions.get(&key));
            let function = function
                .ok_or_else(|| unsupported(format!("its parameters are not known ({wanted})")))?;
            let program = Program {
                name,
                licence: &object.license,
                instructions: &function.instructions,
            };
            links.push(program.attach(hook).map_err(refused)?);
        }

        let mut take = |name: &str| {
            let map = made.remove(name);
            map.ok_or_else(|| error!(System, "there is no BPF map {name}"))
        };
        Ok(Self {
            links,
            state: Map::Array(take(".bss")?).try_into().map_err(refused)?,
            threads: Map::HashMap(take("threads")?).try_into().map_err(refused)?,
        })
    }

    pub fn start(&mut self, deadline: Duration) -> Result<()> {
        let mut state = State::default();
        state[0] = deadline.as_nanos().try_into().unwrap_or(u64::MAX);
        self.state.set(0, state, 0).doing("start the BPF programs")
    }

    /// Detaches them. Their counts can still be read.
    pub fn stop(&mut self) {
        self.links.clear();
    }

    pub fn counts(&self) -> io::Result<Counts> {
        let state = self.state.get(&0, 0).map_err(io::Error::other)?;
        let [
            _deadline,
            seen,
            matched,
            faulted,
            missed,
            signalled,
            _unsignalled,
        ] = state;
        let tally = Tally {
            seen,
            matched,
            faulted,
            missed,
            ..Tally::default()
        };
        Ok(Counts { tally, signalled })
    }
}
