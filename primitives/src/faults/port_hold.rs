//! Occupies ports in the target's network namespace.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::OwnedFd;

use faultd_proto::v1::{PortHoldEvidence, PortHoldFault, Protocol, evidence};
use faultd_proto::values;
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketFlags, SocketType, sockopt};
use serde::{Deserialize, Serialize};

use super::Job;
use super::network::{network_gone, target_network};
use crate::error::{Doing, error};
use crate::linux::netns::Netns;
use crate::plan::{Context, Fault, Planning};
use crate::worker::{Report, Status, Work, Worker};
use crate::{Health, Observation, Result, Undo};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Port {
    number: u16,
    udp: bool,
}

impl std::fmt::Display for Port {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} port {}", if self.udp { "UDP" } else { "TCP" }, self.number)
    }
}

impl Port {
    /// Binds it in both families. It does not listen, so a client is refused as if the server were down.
    fn bind(self) -> Result<OwnedFd> {
        let kind = if self.udp { SocketType::DGRAM } else { SocketType::STREAM };
        let open = |family| rustix::net::socket_with(family, kind, SocketFlags::CLOEXEC, None);
        let bind = || {
            let (socket, any) = match open(AddressFamily::INET6) {
                Ok(socket) => sockopt::set_ipv6_v6only(&socket, false)
                    .map(|()| (socket, IpAddr::from(Ipv6Addr::UNSPECIFIED)))?,
                Err(_) => (open(AddressFamily::INET)?, Ipv4Addr::UNSPECIFIED.into()),
            };
            // On while binding, to get past connections in TIME_WAIT; then off, so that nobody shares the port.
            sockopt::set_socket_reuseaddr(&socket, !self.udp)?;
            rustix::net::bind(&socket, &SocketAddr::new(any, self.number))?;
            sockopt::set_socket_reuseaddr(&socket, false).map(|()| socket)
        };
        match bind() {
            Err(Errno::ADDRINUSE) => Err(error!(
                Refused,
                "{self} is in use in the target; stop its owner first, or leave it out"
            )),
            result => result.doing(format_args!("bind {self}")),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PortHold {
    netns: Netns,
    ports: BTreeSet<Port>,
    worker: Worker,
}

impl PortHold {
    pub fn plan(fault: &PortHoldFault, planning: &mut Planning) -> Result<Self> {
        let (netns, opened) = target_network(planning)?;
        let protocols = if fault.protocols.is_empty() {
            vec![Protocol::Tcp]
        } else {
            fault.protocols().collect()
        };
        let numbers = values::port_list(&fault.ports)?.into_iter().flatten();
        let ports: BTreeSet<_> = numbers
            .flat_map(|number| {
                protocols
                    .iter()
                    .map(move |protocol| Port { number, udp: *protocol == Protocol::Udp })
            })
            .collect();
        for port in &ports {
            planning.claim(format!("{port} in {}", netns.inode), &port.to_string())?;
        }
        let taken = opened.run(ports_in_use)?;
        if let Some(port) = ports.intersection(&taken).next() {
            return Err(error!(
                Refused,
                "{port} is in use in the target; stop its owner first, or leave it out"
            ));
        }
        Ok(Self { netns, ports, worker: Worker::outside_target()? })
    }

    pub fn prepare(self) -> Result<Work> {
        self.netns
            .open()?
            .ok_or_else(|| error!(NotFound, "the target's network is gone"))?
            .enter()?;
        // Ports below 1024 need a privilege. If the agent never says go, the worker's exit frees them.
        let sockets = self.ports.iter().map(|port| port.bind()).collect::<Result<Vec<_>>>()?;
        Ok(Box::new(move |reporter| {
            reporter.publish(&Report { working: true, settled: true, ..Default::default() })?;
            std::mem::forget(sockets);
            Ok(())
        }))
    }
}

/// Read from the tables, because a trial bind could make the workload's own fail.
fn ports_in_use() -> Result<BTreeSet<Port>> {
    const TCP_LISTEN: &str = "0A";
    let mut ports = BTreeSet::new();
    for (table, udp) in [("tcp", false), ("tcp6", false), ("udp", true), ("udp6", true)] {
        for line in std::fs::read_to_string(format!("/proc/thread-self/net/{table}"))
            .unwrap_or_default()
            .lines()
        {
            if let [_, local, _, state, ..] = line.split_whitespace().collect::<Vec<_>>()[..]
                && (udp || state == TCP_LISTEN)
                && let Some(Ok(number)) =
                    local.rsplit(':').next().map(|port| u16::from_str_radix(port, 16))
            {
                ports.insert(Port { number, udp });
            }
        }
    }
    Ok(ports)
}

impl Fault for PortHold {
    fn apply(&mut self, context: &Context) -> Result<()> {
        let job = Job::PortHold(self.clone());
        self.worker.start(context, job)
    }

    fn observe(&self, _context: &Context) -> Result<Observation> {
        if self.netns.open()?.is_none() {
            return Ok(network_gone().into());
        }
        let worker = match self.worker.status()? {
            Status::Running(worker, _) => worker,
            Status::Stopped(reason) => return Ok(Health::Disturbed(reason).into()),
        };
        let descriptors = std::fs::read_dir(format!("/proc/{}/fd", worker.pid))
            .doing("list the worker's sockets")?;
        let targets: Vec<_> = descriptors
            .flatten()
            .filter_map(|entry| std::fs::read_link(entry.path()).ok())
            .collect();
        let channel = std::fs::read_link(format!("/proc/{}/fd/0", worker.pid)).ok();
        let held = targets.iter().filter(|target| {
            target.to_string_lossy().starts_with("socket:") && Some(*target) != channel.as_ref()
        });
        let evidence = PortHoldEvidence {
            worker_pid: worker.pid,
            sockets: u32::try_from(held.count()).unwrap_or(u32::MAX),
        };
        Ok(Observation::new(
            Health::Working,
            format!("{} ports are held", evidence.sockets),
            evidence::Kind::PortHold(evidence),
        ))
    }

    fn undo(&self, context: &Context) -> Result<Undo> {
        self.worker.stop(context).map(|()| Undo::default())
    }
}
