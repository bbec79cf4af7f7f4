//! Delays, fails or changes HTTP and gRPC requests, in a proxy that the target knows nothing of.

mod fields;
mod merge;
mod one;
mod patch;
mod proxy;
mod rule;
#[cfg(test)]
mod tests;
mod two;

use faultd_proto::v1::{Direction, HttpEvidence, HttpFault, NoteCode, evidence};
use faultd_proto::values;
use serde::{Deserialize, Serialize};

use self::proxy::Proxy;
use self::rule::{Action, Rule};
use crate::error::error;
use crate::fault::worker::{self, Status, Worker};
use crate::fault::{Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing};
use crate::intercept::diversion::{self, Diversion};
use crate::intercept::{self, Tally};
use crate::linux::connections;
use crate::linux::netns::Netns;
use crate::matching::spared;
use crate::{Health, Observation, Result, Target, Undo};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Http {
    netns: Netns,
    worker: Worker,
    diversion: Diversion,
    /// Whether a request that it acts on goes no further.
    ends_requests: bool,
    /// Only the agent that made the plan starts its worker.
    #[serde(skip)]
    rule: Box<Rule>,
}

fn check_reach() -> Result<()> {
    connections::check_reset().map_err(|reason| {
        error!(
            Unsupported,
            "it needs --keep-connections here, because {reason}"
        )
    })
}

/// Spares the node's connections to a pod. On the node itself, refuses the ports that it lives by.
fn spare_node(diversion: &mut Diversion, spared: spared::Spared) -> Result<()> {
    for (matcher, words) in spared {
        let inbound = matcher
            .local_ports
            .only
            .iter()
            .filter(|_| diversion.from_others);
        let outbound = matcher
            .peer_ports
            .only
            .iter()
            .filter(|_| diversion.to_others);
        if inbound
            .chain(outbound)
            .any(|ports| diversion.has_port(*ports.start()))
        {
            return Err(error!(
                Refused,
                "this would take in {words}; leave that port out, or add --include-node-traffic"
            ));
        }
        if matcher.peer_ports.only.is_empty() {
            diversion
                .node_addresses
                .extend(matcher.peers.only.iter().map(ipnet::IpNet::addr));
        }
    }
    Ok(())
}

fn summary(tally: &Tally) -> String {
    let mut summary = tally.summary("requests");
    let asides = [
        (tally.tls, "TLS connections passed"),
        (tally.upgraded, "upgraded connections passed"),
        (tally.unknown, "connections that were not HTTP passed"),
        (tally.from_node, "connections from the node were spared"),
        (tally.probes, "probes were spared"),
        (
            tally.reset_at_start,
            "open connections were reset at the start",
        ),
    ];
    for (count, words) in asides.into_iter().filter(|(count, _)| *count > 0) {
        summary += &format!("; {count} {words}");
    }
    summary
}

impl Http {
    fn observation(&self, worker_pid: u32, tally: Tally) -> Observation {
        let summary = summary(&tally);
        let evidence = HttpEvidence {
            worker_pid,
            seen: tally.seen,
            matched: tally.matched,
            faulted: tally.faulted,
            unmatched: tally.unmatched,
            connections: tally.connections,
            tls_connections: tally.tls,
            upgraded_connections: tally.upgraded,
            unknown_connections: tally.unknown,
            reset_connections: tally.reset_at_start,
            node_connections: tally.from_node,
            probes: tally.probes,
            spared_users: self.diversion.spared_users.iter().copied().collect(),
            was_full: tally.was_full,
        };
        Observation::new(Health::Working, summary, evidence::Kind::Http(evidence))
    }

    fn check_older_faults(&self, planning: &mut Planning) -> Result<()> {
        for other in planning.others {
            let older = other.fault.downcast_ref::<Self>();
            let Some(older) = older.filter(|older| older.netns.inode == self.netns.inode) else {
                continue;
            };
            let uid = other.uid;
            self.diversion.check_behind(&older.diversion, uid)?;
            if older.ends_requests && older.diversion.meets(&self.diversion) {
                planning.note(
                    NoteCode::WeakerThanAsked,
                    format!(
                        "a request that experiment {uid} answers or aborts does not reach this one"
                    ),
                );
            }
        }
        Ok(())
    }
}

impl Fault for Http {
    type Spec = HttpFault;
    type Job = Proxy;
    const NAME: &str = "http";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        diversion::check()
    }

    fn limits() -> Result<Vec<String>> {
        Ok(check_reach()
            .err()
            .map(|error| error.message)
            .into_iter()
            .collect())
    }

    fn lock(target: &Target) -> Result<String> {
        target.network_lock()
    }

    fn plan(fault: &HttpFault, planning: &mut Planning) -> Result<Self> {
        let (netns, opened) = planning.network()?;
        diversion::next_group()?;
        if !fault.keep_connections {
            check_reach()?;
        }
        let is_inbound = fault.direction() != Direction::Out;
        let mut diversion = Diversion {
            ports: values::port_list(&fault.ports)?,
            to_others: matches!(fault.direction(), Direction::Out | Direction::Both),
            to_self: is_inbound,
            from_others: is_inbound,
            keeps_connections: fault.keep_connections,
            ..opened.run(|| Diversion::sparing(&fault.except_users))?
        };
        spare_node(
            &mut diversion,
            spared::unless(fault.include_node_traffic, planning.node, &netns)?,
        )?;
        let rule = Box::new(Rule::new(fault)?);
        let plan = Self {
            netns,
            worker: Worker::outside_target()?,
            diversion,
            ends_requests: !matches!(rule.action, Action::Forward),
            rule,
        };
        plan.check_older_faults(planning)?;
        Ok(plan)
    }

    fn sharing(&self) -> Sharing {
        Sharing::Room
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        let job = Proxy {
            netns: self.netns.clone(),
            diversion: self.diversion.clone(),
            rule: (*self.rule).clone(),
        };
        self.worker.launch(context, &job)
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        self.worker.go(context)
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        Ok(
            match intercept::read(&self.netns, &self.worker, Some(&self.diversion))? {
                Status::Running(worker, report) => self.observation(worker.pid, report.job),
                Status::Over(health) => health.into(),
            },
        )
    }

    fn needs_last_reading(&self) -> bool {
        false
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.worker.stop(context)
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        // All that it has put into the kernel goes with it.
        let last = self.worker.stop_and_read(context)?;
        Ok(Undo {
            evidence: last.and_then(|(pid, tally)| self.observation(pid, tally).evidence),
            ..Undo::default()
        })
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        Ok(())
    }
}
