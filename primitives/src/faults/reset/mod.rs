//! Resets TCP connections: those that are open through the kernel's socket interface, and later
//! ones with a rule. A rule alone would leave an idle connection as it is.

mod ranges;
mod rules;
mod scope;

use std::collections::BTreeSet;
use std::time::Duration;

use faultd_proto::v1::{ResetEvidence, ResetFault, evidence};
use serde::{Deserialize, Serialize};

use self::rules::KeepResetting;
use self::scope::Scope;
use crate::fault::worker::{self, NoReport, Status, Worker};
use crate::fault::{
    Applying, EXAMPLES, Fault, Observing, Planning, Probe, Reach, Scan, Sharing, Undoing,
    network_gone,
};
use crate::linux::connections::{self, Connections};
use crate::linux::netfilter::{self, conntrack::Conntrack};
use crate::linux::netns::{self, Netns};
use crate::matching::{Matcher, spared};
use crate::{Error, Health, Observation, Result, Target, Undo, clock};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Reset {
    netns: Netns,
    scope: Scope,
    spared_words: Vec<String>,
    /// `None` where it acts once.
    worker: Option<Worker>,
    /// Unknown until it has been applied.
    swept: Option<Swept>,
}

/// What became of the connections that were open.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Swept {
    seen: u64,
    matched: u64,
    reset: u64,
    unmatched: Vec<String>,
    #[serde(skip)]
    known: BTreeSet<Vec<u8>>,
}

impl Swept {
    /// Resets the matching connections that it has not seen yet. Must run inside the namespace.
    fn sweep(&mut self, scope: &Scope, is_over: impl Fn() -> bool) -> Result<()> {
        let mut connections = Connections::here()?;
        let mut conntrack = Conntrack::open()?;
        let mut open = connections.open()?;
        // A sidecar's come last, or it would close the application's in good order first.
        open.sort_by_key(|connection| scope.sidecar_users.contains(&connection.user));
        for connection in open {
            if is_over() {
                break;
            }
            if !self.known.insert(connection.id().to_vec()) {
                continue;
            }
            self.seen += 1;
            let mut port = connection.local.port();
            if scope.sidecar_ports.contains(&port) {
                let original = conntrack.original_port(connection.local, connection.peer);
                port = original.unwrap_or(port);
            }
            if scope.matches(port, connection.peer) {
                self.matched += 1;
                self.reset += u64::from(connections.reset(&connection)?);
            } else if self.unmatched.len() < EXAMPLES {
                self.unmatched
                    .push(format!("port {port} with {}", connection.peer));
            }
        }
        Ok(())
    }
}

fn table_name(tag: &str) -> String {
    format!("faultd_reset_{tag}")
}

fn check_rules() -> Result<()> {
    static RULES: Probe = Probe::new(|| {
        let mut scope = Scope::default();
        scope.selection.matchers.push(Matcher::default());
        netns::run_in_scratch(|| rules::install("probe", &scope, Duration::ZERO))?;
        Ok(())
    });
    RULES.check()
}

impl Reset {
    fn observation(&self, swept: &Swept, rejected_packets: u64) -> Observation {
        let mut summary = format!(
            "{} open connections, {} matched, {} reset",
            swept.seen, swept.matched, swept.reset
        );
        if self.worker.is_some() {
            summary += &format!("; {rejected_packets} packets since were answered with a reset");
        }
        let evidence = ResetEvidence {
            seen: swept.seen,
            matched: swept.matched,
            faulted: swept.reset,
            unmatched: swept.unmatched.clone(),
            rejected_packets,
            spared: self.spared_words.clone(),
        };
        Observation::new(Health::Working, summary, evidence::Kind::Reset(evidence))
    }
}

impl Fault for Reset {
    type Spec = ResetFault;
    type Job = KeepResetting;
    const NAME: &str = "reset";
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        connections::check_reset()
    }

    fn limits() -> Result<Vec<String>> {
        let only_once = |reason| format!("it works only with --once: {reason}");
        Ok(check_rules().err().map(only_once).into_iter().collect())
    }

    fn lock(target: &Target) -> Result<String> {
        target.network_lock()
    }

    fn plan(fault: &ResetFault, planning: &mut Planning) -> Result<Self> {
        let (netns, opened) = planning.network()?;
        let worker = if fault.once {
            None
        } else {
            check_rules()?;
            Some(Worker::outside_target()?)
        };
        let spared = spared::unless(fault.include_node_traffic, planning.node, &netns)?;
        let (spared, spared_words) = spared.into_iter().unzip();
        let is_node = netns.is_the_nodes()?;
        Ok(Self {
            scope: opened.run(|| Scope::plan(fault, spared, is_node))?,
            netns,
            spared_words,
            worker,
            swept: None,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        let Some(worker) = &mut self.worker else {
            return Ok(());
        };
        let job = KeepResetting {
            netns: self.netns.clone(),
            table: table_name(&context.tag()),
            scope: self.scope.clone(),
        };
        worker.launch(context, &job)
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        let opened = self.netns.require().map_err(Error::before_acting)?;
        let mut swept = Swept::default();
        let is_late = || self.worker.is_some() && clock::since_boot() >= context.deadline;
        let is_over = || context.is_hurried() || is_late();
        // Before the rule, which resets only the end that sends and would leave the other open.
        opened.run(|| swept.sweep(&self.scope, is_over))?;
        context.step("connections-reset")?;
        if let Some(worker) = &self.worker {
            worker.go(context).map_err(|error| Error {
                nothing_done: error.nothing_done && swept.reset == 0,
                ..error
            })?;
            // For those that were opened meanwhile, and are idle.
            opened.run(|| swept.sweep(&self.scope, is_over))?;
        }
        self.swept = Some(swept);
        Ok(())
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        let Some(swept) = &self.swept else {
            let why = "nothing shows whether the connections were reset";
            return Ok(Health::Disturbed(why.into()).into());
        };
        let Some(worker) = &self.worker else {
            return Ok(self.observation(swept, 0));
        };
        let Some(opened) = self.netns.open()? else {
            return Ok(network_gone().into());
        };
        let counted = opened.run(|| netfilter::counted_packets(&table_name(&context.tag())))?;
        Ok(match (worker.status::<NoReport>()?, counted) {
            (Status::Over(health), _) => health.into(),
            (Status::Running(..), None) => Health::Disturbed("its rules are gone".into()).into(),
            (Status::Running(..), Some(packets)) => self.observation(swept, packets),
        })
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.worker
            .as_ref()
            .map_or(Ok(()), |worker| worker.stop(context))
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        // The table goes with the worker.
        self.lift(context)?;
        Ok(Undo::default())
    }

    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        worker::scan(scan);
        Ok(())
    }
}
