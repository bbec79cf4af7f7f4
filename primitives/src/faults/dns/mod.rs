//! Fails, delays or falsifies the target's DNS queries, and changes nothing in the target.

mod answerer;
mod datagram;
#[cfg(feature = "fuzzing")]
mod fuzzing;
mod resolver;
mod rule;
mod search;
mod tcp;
#[cfg(test)]
mod tests;
mod udp;

use std::collections::BTreeSet;
use std::time::Duration;

use faultd_proto::v1::{DnsEvidence, DnsFault, NoteCode, evidence};
use serde::{Deserialize, Serialize};

use self::answerer::Answerer;
#[cfg(feature = "fuzzing")]
pub use self::fuzzing::fuzz;
use self::resolver::Resolver;
use self::rule::{Action, Rule};
use crate::fault::worker::{self, Status, Worker};
use crate::fault::{Applying, Fault, Observing, Planning, Probe, Reach, Scan, Sharing, Undoing};
use crate::intercept::{self, Tally, diversion, diversion::Diversion};
use crate::linux::connections;
use crate::linux::netfilter::queue::Queue;
use crate::linux::netns::{self, Netns};
use crate::{Error, Health, Observation, Result, Target, Undo};

const PORT: u16 = 53;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Dns {
    netns: Netns,
    worker: Worker,
    search_suffixes: BTreeSet<String>,
    spared_users: BTreeSet<u32>,
    /// `None` where this node cannot divert connections.
    over_tcp: Option<Diversion>,
    /// Only the agent that made the plan starts its worker.
    #[serde(skip)]
    rule: Rule,
}

fn tcp_passes(reason: Error) -> String {
    format!("queries over TCP pass untouched: {reason}")
}

fn try_queue() -> Result<()> {
    let needs_most = Action::Reply {
        code: 0,
        addresses: Vec::new(),
    };
    netns::run_in_scratch(|| {
        Answerer::open()?;
        let queue = Queue::bind(udp::QUEUE_LENGTH)?;
        udp::install(
            "probe",
            &queue,
            &needs_most,
            &BTreeSet::new(),
            Duration::ZERO,
        )?;
        Ok(())
    })
}

impl Dns {
    fn observation(&self, worker_pid: u32, tally: Tally) -> Observation {
        let summary = tally.summary("queries");
        let evidence = DnsEvidence {
            worker_pid,
            seen: tally.seen,
            matched: tally.matched,
            faulted: tally.faulted,
            unmatched: tally.unmatched,
            tcp_connections: tally.connections,
            search_suffixes: self.search_suffixes.iter().cloned().collect(),
            spared_users: self.spared_users.iter().copied().collect(),
            reset_connections: tally.reset_at_start,
            was_full: tally.was_full,
        };
        Observation::new(Health::Working, summary, evidence::Kind::Dns(evidence))
    }
}

impl Fault for Dns {
    type Spec = DnsFault;
    type Job = Resolver;
    const NAME: &str = "dns";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        static QUEUE: Probe = Probe::new(try_queue);
        QUEUE.check()
    }

    fn limits() -> Result<Vec<String>> {
        Ok(diversion::check()
            .err()
            .map(tcp_passes)
            .into_iter()
            .collect())
    }

    fn lock(target: &Target) -> Result<String> {
        target.network_lock()
    }

    fn plan(fault: &DnsFault, planning: &mut Planning) -> Result<Self> {
        let (netns, opened) = planning.network()?;
        let diversion = Diversion {
            ports: vec![PORT..=PORT],
            to_others: true,
            to_self: true,
            // Few resolvers keep a connection, so that is no reason to refuse.
            keeps_connections: connections::check_reset().is_err(),
            ..opened.run(|| Diversion::sparing(&fault.except_users))?
        };
        let spared_users = diversion.spared_users.clone();
        let search_suffixes = search::suffixes(&netns)?;
        let over_tcp = match diversion::check().and_then(|()| diversion::next_group()) {
            Ok(_) => Some(diversion),
            Err(reason) => {
                planning.note(NoteCode::WeakerThanAsked, tcp_passes(reason));
                None
            }
        };
        for other in planning.others {
            let older = other.fault.downcast_ref::<Self>();
            let older = older.filter(|older| older.netns.inode == netns.inode);
            if let (Some(ours), Some(older)) =
                (&over_tcp, older.and_then(|older| older.over_tcp.as_ref()))
            {
                ours.check_behind(older, other.uid)?;
            }
        }
        Ok(Self {
            netns,
            worker: Worker::outside_target()?,
            rule: Rule::new(fault, search_suffixes.clone())?,
            search_suffixes,
            spared_users,
            over_tcp,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Room
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        let job = Resolver {
            netns: self.netns.clone(),
            table: format!("faultd_dns_{}", context.tag()),
            rule: self.rule.clone(),
            spared_users: self.netns.users_as_seen_inside(&self.spared_users)?,
            over_tcp: self.over_tcp.clone(),
        };
        self.worker.launch(context, &job)
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        self.worker.go(context)
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        Ok(
            match intercept::read(&self.netns, &self.worker, self.over_tcp.as_ref())? {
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
