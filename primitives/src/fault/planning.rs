//! What a fault may consult and record while it plans.

use std::ops::RangeInclusive;

use faultd_proto::v1::NoteCode;

use super::claims::{Bound, Claim};
use super::{Claims, Other};
use crate::error::error;
use crate::linux::cgroup::Cgroup;
use crate::linux::netns::{Netns, OpenNetns};
use crate::linux::process::Process;
use crate::target::{Gauge, node_room};
use crate::{Error, Node, Result, Target};

const NODE_MEMORY: &str = "memory of the node";

pub struct Planning<'a> {
    pub node: &'a Node,
    pub uid: &'a str,
    pub target: &'a Target,
    pub others: &'a [Other<'a>],
    pub notes: Vec<(NoteCode, String)>,
    pub claims: Claims,
}

fn conflict(rival: &Other, what: &str) -> Error {
    let rival = rival.uid;
    error!(
        Conflict,
        "this and experiment {rival} would fight over {what}; recover that one first"
    )
}

impl Planning<'_> {
    pub fn note(&mut self, code: NoteCode, text: impl Into<String>) {
        self.notes.push((code, text.into()));
    }

    /// Refuses unless the agent may touch the node itself.
    pub fn reach_node(&self, why: &str) -> Result<()> {
        if self.target.confined {
            return Err(error!(
                Forbidden,
                "{why}, and this request is confined to its target; choose another target"
            ));
        }
        if self.node.settings.allow_node_faults {
            return Ok(());
        }
        Err(error!(
            Forbidden,
            "{why}; that needs an agent started with --allow-node-faults"
        ))
    }

    /// Takes `subject` for this fault alone. `what` names it for people.
    pub fn claim(&mut self, subject: String, what: &str) -> Result<()> {
        self.add_claim(
            Claim {
                subject,
                exclusive: true,
            },
            what,
        )
    }

    /// Uses `subject` together with others, and keeps anyone from claiming it.
    pub fn share(&mut self, subject: String, what: &str) -> Result<()> {
        self.add_claim(
            Claim {
                subject,
                exclusive: false,
            },
            what,
        )
    }

    /// Refuses while another fault has claimed `subject`, but does not keep a later one from it.
    pub fn need_now(&self, subject: String, what: &str) -> Result<()> {
        self.check_claim(
            &Claim {
                subject,
                exclusive: false,
            },
            what,
        )
    }

    fn check_claim(&self, claim: &Claim, what: &str) -> Result<()> {
        match self
            .others
            .iter()
            .find(|other| other.claims.clash_with(claim))
        {
            Some(rival) => Err(conflict(rival, what)),
            None => Ok(()),
        }
    }

    fn add_claim(&mut self, claim: Claim, what: &str) -> Result<()> {
        self.check_claim(&claim, what)?;
        self.claims.claims.push(claim);
        Ok(())
    }

    /// Needs `subject` to stay within `range`, and conflicts with a fault that needs it outside.
    pub fn bound(&mut self, subject: String, range: RangeInclusive<u64>, what: &str) -> Result<()> {
        let bound = Bound {
            subject,
            least: *range.start(),
            most: *range.end(),
        };
        if let Some(rival) = self
            .others
            .iter()
            .find(|other| other.claims.exclude(&bound))
        {
            return Err(conflict(rival, what));
        }
        self.claims.bounds.push(bound);
        Ok(())
    }

    /// Says that applying this plan will take so much of `subject`.
    pub fn reserve(&mut self, subject: String, amount: u64) {
        self.claims.reservations.push((subject, amount));
    }

    /// How much of `subject` the plans that are not applied yet will take.
    pub fn reserved(&self, subject: &str) -> u64 {
        self.others
            .iter()
            .map(|other| other.claims.reserved(subject))
            .sum()
    }

    fn memory_subject(&self) -> Result<String> {
        Ok(format!(
            "memory {}",
            self.target.cgroup()?.main_folder()?.display()
        ))
    }

    /// The bytes that the target can take, within the limits that `gauge` guards.
    pub fn memory_room(&self, gauge: &Gauge) -> Result<u64> {
        let reserved = self.reserved(&self.memory_subject()?);
        let in_target = gauge.read()?.room().saturating_sub(reserved);
        let on_node = node_room()?.saturating_sub(self.reserved(NODE_MEMORY));
        Ok(in_target.min(on_node))
    }

    pub fn reserve_memory(&mut self, bytes: u64) -> Result<()> {
        self.reserve(self.memory_subject()?, bytes);
        self.reserve(NODE_MEMORY.into(), bytes);
        Ok(())
    }

    /// Refuses if `cgroup` holds the process that sent the request, or one of its ancestors.
    pub fn spare_caller(&self, cgroup: &Cgroup) -> Result<()> {
        let members = cgroup.processes()?;
        match members
            .iter()
            .find(|member| self.target.callers.contains(&member.process))
        {
            Some(caller) => Err(error!(
                Forbidden,
                "this request came from {} (PID {}), which is in the target's cgroup; \
                 send it from outside the target",
                caller.name,
                caller.process.pid
            )),
            None => Ok(()),
        }
    }

    /// Refuses if `cgroup` holds something that the node or the caller cannot do without.
    pub fn spare_vital(&self, cgroup: &Cgroup) -> Result<()> {
        let members = cgroup.processes()?;
        match members
            .iter()
            .find(|member| member.is_vital() && !member.is_worker())
        {
            Some(vital) => Err(error!(
                Forbidden,
                "{} (PID {}) is in the target's cgroup, and no fault may harm it; \
                 choose another target",
                vital.name,
                vital.process.pid
            )),
            None => self.spare_caller(cgroup),
        }
    }

    /// As [`Self::spare_vital`], for a fault on one process.
    pub fn spare_process(&self, process: Process) -> Result<()> {
        let is_caller = self.target.callers.contains(&process);
        match process.describe()? {
            Some(found) if is_caller || found.is_vital() => Err(error!(
                Forbidden,
                "{} (PID {}) keeps the node running or sent this request, and no fault may harm \
                 it; choose another target",
                found.name,
                process.pid
            )),
            _ => Ok(()),
        }
    }

    /// The target's cgroup, for a fault that harms all that is in it.
    pub fn expendable_cgroup(&self, fault: &str) -> Result<Cgroup> {
        let cgroup = self.target.cgroup()?;
        if cgroup.is_root() {
            return Err(error!(
                Forbidden,
                "{fault} on the node's root cgroup would take the node down; name a container"
            ));
        }
        self.spare_vital(&cgroup)?;
        Ok(cgroup)
    }

    pub fn network(&self) -> Result<(Netns, OpenNetns)> {
        let netns = self.target.network()?;
        if netns.is_the_nodes()? {
            self.reach_node("the target uses the node's network")?;
        }
        let opened = netns.open()?.ok_or_else(|| {
            error!(
                NotFound,
                "the target's network is gone; try again once it runs"
            )
        })?;
        Ok((netns, opened))
    }
}
