//! Loads and attaches the programs of `divert.bpf.c`.

use std::fs::File;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use aya::maps::{HashMap, Map};
use aya::programs::{CgroupAttachMode, Program};
use aya::{Ebpf, EbpfLoader};
use faultd_proto::text::with_causes;

use super::{Diversion, GROUPS, own_addresses};
use crate::error::{Doing, error};
use crate::fault::Probe;
use crate::linux::process::Process;
use crate::linux::{bpf, cgroup, netns};
use crate::{Error, Result};

/// Empty in a build that had no clang.
const OBJECT: &[u8] = aya::include_bytes_aligned!(concat!(env!("OUT_DIR"), "/divert.o"));

/// Marks a proxy's listener for every fault's program. No qdisc gives this priority a meaning.
pub const LISTENER_PRIORITY: u32 = 0xfa0;

/// The programs that run on the cgroup. One more runs on the namespace, for inbound connections.
const CGROUP_PROGRAMS: usize = 5;

/// A worker attaches them before it opens anything for a connection.
const LAST_LINK_DESCRIPTOR: u32 = 64;

/// `enum owner`.
const TARGET: u32 = 1;
const NODE: u32 = 2;

/// What the programs must know of the proxy.
#[derive(Default)]
pub struct Proxy {
    pub group: u32,
    /// On 127.0.0.1 and on ::1; 0 where there is none.
    pub ports: [u32; 2],
}

/// A `struct address`.
pub fn words_of(address: IpAddr) -> [u32; 4] {
    let mapped = match address {
        IpAddr::V4(v4) => v4.to_ipv6_mapped(),
        IpAddr::V6(v6) => v6,
    };
    let octets = mapped.octets();
    let (words, _) = octets.as_chunks();
    std::array::from_fn(|index| u32::from_ne_bytes(words[index]))
}

pub fn address_of(words: [u32; 4]) -> IpAddr {
    let octets = words.map(u32::to_ne_bytes);
    let octets: [u8; 16] = std::array::from_fn(|index| octets.as_flattened()[index]);
    IpAddr::from(octets).to_canonical()
}

fn unsupported(reason: impl std::error::Error) -> Error {
    let reason = with_causes(&reason);
    // Of the verifier's log, only the line before its statistics says why.
    let mut lines = reason
        .lines()
        .take_while(|line| !line.starts_with("verification time"));
    let first = lines.next().unwrap_or_default();
    let reason = lines.last().unwrap_or(first);
    error!(
        Unsupported,
        "this kernel cannot divert connections: {reason}; use Linux 5.15 or later with \
         CONFIG_CGROUP_BPF, where nothing forbids the agent to load BPF programs"
    )
}

/// For the calling thread's network namespace. They do nothing until they are given a deadline.
pub fn load(diversion: &Diversion, proxy: &Proxy) -> Result<Ebpf> {
    if OBJECT.is_empty() {
        return Err(bpf::not_built());
    }
    let mut ports = [0u8; 65536 / 8];
    for port in diversion.ports.iter().cloned().flatten() {
        ports[usize::from(port / 8)] |= 1 << (port % 8);
    }
    let own = own_addresses()?;
    let first_like = |none: IpAddr| {
        // Istio puts ::6 on loopback, and no route sends from that.
        let mut routable = own
            .iter()
            .filter(|address| words_of(**address)[..3] != [0; 3]);
        let found = routable.find(|address| address.is_ipv4() == none.is_ipv4());
        words_of(*found.unwrap_or(&none))
    };
    let sources = [
        first_like(Ipv4Addr::UNSPECIFIED.into()),
        first_like(Ipv6Addr::UNSPECIFIED.into()),
    ];
    let mut programs = EbpfLoader::new()
        .btf(None)
        .override_global("network", &netns::cookie().map_err(unsupported)?, true)
        .override_global("ports", &ports, true)
        .override_global("to_others", &u8::from(diversion.to_others), true)
        .override_global("to_self", &u8::from(diversion.to_self), true)
        .override_global(
            "sidecar_reenters",
            &u8::from(diversion.sidecar_reenters),
            true,
        )
        .override_global("own_group", &proxy.group, true)
        .override_global("last_group", GROUPS.end(), true)
        .override_global("listener_priority", &LISTENER_PRIORITY, true)
        .override_global("listener_ports", &proxy.ports, true)
        .override_global("own_addresses", &sources, true)
        .load(OBJECT)
        .map_err(unsupported)?;
    for (_, program) in programs.programs_mut() {
        let loaded = match program {
            Program::CgroupSockAddr(program) => program.load(),
            Program::SockOps(program) => program.load(),
            Program::SkLookup(program) => program.load(),
            _ => Ok(()),
        };
        loaded.map_err(unsupported)?;
    }

    let mut owners: HashMap<_, [u32; 4], u32> = take_map(&mut programs, "owners")?;
    for (addresses, owner) in [(&diversion.node_addresses, NODE), (&own, TARGET)] {
        for address in addresses {
            owners
                .insert(words_of(*address), owner, 0)
                .doing("list an address for BPF")?;
        }
    }
    let mut spared: HashMap<_, u32, u32> = take_map(&mut programs, "spared_users")?;
    for user in &diversion.spared_users {
        spared.insert(user, 1, 0).doing("list a user for BPF")?;
    }
    Ok(programs)
}

pub fn take_map<M: TryFrom<Map, Error: std::fmt::Display>>(
    programs: &mut Ebpf,
    name: &str,
) -> Result<M> {
    let map = programs
        .take_map(name)
        .ok_or_else(|| error!(System, "there is no BPF map {name}"))?;
    M::try_from(map).doing(format_args!("open the BPF map {name}"))
}

/// The top cgroup, because the target's containers come and go, and because a chain must see the
/// connections of the proxies too. For other namespaces each program ends at its first test.
pub fn attach(programs: &mut Ebpf, diversion: &Diversion) -> Result<()> {
    let top = cgroup::open_unified_top()?;
    let network = File::open("/proc/thread-self/ns/net").doing("open the target's network")?;
    // A link never displaces another program, and takes no flag to say so.
    let mode = CgroupAttachMode::Single;
    for (name, program) in programs.programs_mut() {
        let failure = match program {
            Program::CgroupSockAddr(program) => program.attach(&top, mode).err(),
            Program::SockOps(program) => program.attach(&top, mode).err(),
            Program::SkLookup(program) if diversion.from_others => program.attach(&network).err(),
            _ => None,
        };
        if let Some(failure) = failure {
            return Err(error!(
                Refused,
                "cannot attach the BPF program {name}: {}; see whether another program has the \
                 hook to itself, with `bpftool cgroup show /sys/fs/cgroup`",
                with_causes(&failure)
            ));
        }
    }
    Ok(())
}

/// Fails unless this build has the programs, and the kernel takes them.
pub fn check() -> Result<()> {
    static PROGRAMS: Probe = Probe::new(|| {
        let all_ways = Diversion {
            to_others: true,
            to_self: true,
            ..Diversion::default()
        };
        netns::run_in_scratch(|| load(&all_ways, &Proxy::default()))?;
        Ok(())
    });
    PROGRAMS.check()
}

/// Whether the kernel shows all of the worker's programs on their hooks.
pub fn is_attached(worker: Process, diversion: &Diversion) -> bool {
    let is_live_link = |descriptor: &u32| {
        let path = |folder| format!("/proc/{}/{folder}/{descriptor}", worker.pid);
        // The event loop's facts list every connection, so only a link's are read.
        let kind = std::fs::read_link(path("fd")).unwrap_or_default();
        if !kind.to_string_lossy().ends_with("link") {
            return false;
        }
        let facts = std::fs::read_to_string(path("fdinfo")).unwrap_or_default();
        // A link that was detached stays open, and names no place.
        facts.lines().any(|line| {
            let place = line
                .strip_prefix("cgroup_id:")
                .or(line.strip_prefix("netns_ino:"));
            place.is_some_and(|id| id.trim() != "0")
        })
    };
    let links = (0..=LAST_LINK_DESCRIPTOR).filter(is_live_link).count();
    links == CGROUP_PROGRAMS + usize::from(diversion.from_others)
}
