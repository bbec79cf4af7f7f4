//! Delays, fails or changes HTTP and gRPC requests, in a proxy that the target knows nothing of.

mod fields;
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
    fn note_older_faults(&self, planning: &mut Planning) {
        for other in planning.others {
            let is_in_front = |older: &Self| {
                older.netns.inode == self.netns.inode
                    && older.ends_requests
                    && older.diversion.meets(&self.diversion)
            };
            if other.fault.downcast_ref().is_some_and(is_in_front) {
                let older = other.uid;
                planning.note(
                    NoteCode::WeakerThanAsked,
                    format!("a request that experiment {older} answers or aborts does not reach this one"),
                );
            }
        }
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
            spared_users: opened.run(|| diversion::users_to_spare(&fault.except_users))?,
            keeps_connections: fault.keep_connections,
            ..Diversion::default()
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
        plan.note_older_faults(planning);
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
        let (worker, tally) =
            match intercept::read(&self.netns, &self.worker, Some(&self.diversion))? {
                Status::Running(worker, report) => (worker, report.job),
                Status::Over(health) => return Ok(health.into()),
            };
        let summary = summary(&tally);
        let evidence = HttpEvidence {
            worker_pid: worker.pid,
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
        Ok(Observation::new(
            Health::Working,
            summary,
            evidence::Kind::Http(evidence),
        ))
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.worker.stop(context)
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        // Its programs go with it.
        self.worker.stop(context)?;
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<()> {
        Ok(())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        Ok(())
    }
}
