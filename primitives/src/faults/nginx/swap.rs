//! Has nginx run with an edited configuration, which is mounted over its main file only while it
//! reloads. Any other reload or restart therefore ends the fault.

use std::time::{Duration, SystemTime};

use faultd_proto::text::printable;
use faultd_proto::v1::{Evidence, NginxEvidence, NginxSelector, evidence};
use serde::{Deserialize, Serialize};

use super::flatten::{self, Flattened};
use super::generation::{self, Generation};
use super::master::Master;
use super::{LOCK, location, reload, saved, select};
use crate::error::error;
use crate::fault::worker::{self, NoWorker};
use crate::fault::{
    Applying, Context, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, mark,
    process_gone,
};
use crate::linux::cgroup::Cgroup;
use crate::linux::process;
use crate::storage::{Counter, Cover};
use crate::{Error, Health, Observation, Result, Target, Undo, clock};

/// A worker with no open connection has exited by then.
const LEAVING_TIME: Duration = Duration::from_millis(500);

/// What an edit starts from.
pub struct Draft<'a> {
    pub source: &'a Flattened,
    pub uid: &'a str,
    pub deadline: SystemTime,
}

/// One of the API's messages for such a fault.
pub trait Edit: Clone + 'static {
    const NAME: &str;
    const COUNTS_HITS: bool;

    fn selector(&self) -> Option<&NginxSelector>;

    /// Refuses what policy forbids.
    fn permit(&self, planning: &Planning) -> Result<()>;

    /// For the evidence.
    fn changes(&self) -> Vec<String>;

    fn edit(&self, master: &Master, draft: &Draft) -> Result<Vec<u8>>;
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Swap<E> {
    master: Master,
    cover: Cover,
    counter: Option<Counter>,
    changes: Vec<String>,
    /// The copy in the mark is the one that counts, because a lift changes only that.
    generation: Generation,
    /// Set before a restore that leaves out an edit of this file.
    pending_edit: Option<String>,
    /// With the configuration as it was. Only the agent that made the plan applies it.
    #[serde(skip)]
    job: Option<(E, Flattened)>,
}

impl<E: Edit> Swap<E> {
    fn edited(&self, uid: &str, time_left: Duration) -> Result<Vec<u8>> {
        let (edit, source) = worker::planned(&self.job)?;
        let deadline = SystemTime::now() + time_left;
        edit.edit(
            &self.master,
            &Draft {
                source,
                uid,
                deadline,
            },
        )
    }

    /// Gives nginx the configuration that it had. Returns a file whose edit it still lacks.
    fn restore(&self, context: &Context) -> Result<Option<String>> {
        let root = Cgroup::root()?;
        // The mark is set first, so without it nothing was done.
        let Some(mut latest) = mark::read::<Self>(&root, context)? else {
            return Ok(None);
        };
        self.cover.remove(context)?;
        reload::settle(&self.master)?;
        if latest.generation.is_edited(&self.master)? {
            latest.load_original(context)?;
        }
        if latest.pending_edit.is_some() {
            saved::note_behind(&self.master.workers()?, context.node);
        }
        Ok(latest.pending_edit)
    }

    fn load_original(&mut self, context: &Context) -> Result<()> {
        let root = Cgroup::root()?;
        let on_disk = flatten::read(&self.master, &self.cover.path).ok();
        let differs = |saved: &Vec<u8>| on_disk.as_ref().is_none_or(|now| now.text != *saved);
        let saved = saved::read(context).filter(differs);
        let edited = on_disk.map_or(self.cover.path.clone(), |now| now.newest.1);
        // A later try must know both, even if this one is rejected or cut short.
        self.pending_edit = saved.as_ref().map(|_| printable(&edited.to_string_lossy()));
        self.generation = Generation::edited(&self.master, self.master.workers()?);
        mark::replace(&root, self, context)?;
        let workers = match &saved {
            Some(text) => reload::from_text(&self.master, &self.cover, text, context)?,
            None => reload::from_disk(&self.master, context)?,
        };
        self.generation = Generation::Own(workers);
        mark::replace(&root, self, context)
    }

    /// How many of these workers still finish connections under the fault's configuration.
    fn lingering(&self, pids: &[u32]) -> Result<u32> {
        let mut count = 0;
        clock::wait_until(LEAVING_TIME, || {
            let children = self.master.children()?.into_iter();
            count = children
                .filter(|(child, _)| pids.contains(&child.pid))
                .count();
            Ok(count == 0)
        })?;
        Ok(count.try_into().unwrap_or(u32::MAX))
    }

    fn hits(&self, context: &Context) -> Result<Option<u64>> {
        self.counter
            .as_ref()
            .map_or(Ok(Some(0)), |counter| counter.read(context))
    }
}

fn evidence_of<E: Edit>(figures: NginxEvidence) -> Evidence {
    let mut summary = if E::COUNTS_HITS {
        format!("{} requests got the answer", figures.faulted)
    } else {
        figures.changes.join("; ")
    };
    if figures.lingering_workers > 0 {
        summary += &format!(
            "; {} old workers still have that for their open connections",
            figures.lingering_workers
        );
    }
    if !figures.pending_edit.is_empty() {
        summary += &format!(
            "; {} was edited meanwhile, and nginx has not loaded that",
            figures.pending_edit
        );
    }
    Evidence {
        summary,
        kind: Some(evidence::Kind::Nginx(figures)),
    }
}

impl<E: Edit> Fault for Swap<E> {
    type Spec = E;
    type Job = NoWorker;
    const NAME: &str = E::NAME;
    const REACH: Reach = Reach::Kernel;

    fn check_node() -> Result<()> {
        process::check_children_are_listed()
    }

    fn lock(_target: &Target) -> Result<String> {
        Ok(LOCK.into())
    }

    fn plan(edit: &E, planning: &mut Planning) -> Result<Self> {
        edit.permit(planning)?;
        let master = select::choose(edit.selector(), planning)?;
        let path = location::main_file(&master)?;
        let on_disk = flatten::read(&master, &path)?;
        let workers = master.workers()?;
        generation::refuse_pending_edits(&on_disk, &workers, planning)?;
        let own = planning.target.narrowed_to(master.process);
        let plan = Self {
            cover: Cover::plan(planning, master.process, &path)?,
            counter: E::COUNTS_HITS.then(|| Counter::plan(&own)).transpose()?,
            master,
            changes: edit.changes(),
            generation: Generation::Own(workers),
            pending_edit: None,
            job: Some((edit.clone(), on_disk)),
        };
        plan.edited(planning.uid, Duration::ZERO)?;
        Ok(plan)
    }

    fn sharing(&self) -> Sharing {
        Sharing::Nothing
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        let root = Cgroup::root()?;
        let get_ready = || {
            reload::settle(&self.master)?;
            if self.generation.is_edited(&self.master)? {
                return Err(error!(Refused, "nginx has just reloaded; try again"));
            }
            mark::set(&root, self, context)?;
            saved::keep(&worker::planned(&self.job)?.1.text, context)?;
            if let Some(counter) = &self.counter {
                counter.create(context)?;
            }
            self.edited(
                context.uid,
                context.deadline.saturating_sub(clock::since_boot()),
            )
        };
        let text = get_ready().map_err(Error::before_acting)?;
        self.job = None;
        let workers = reload::from_text(&self.master, &self.cover, &text, context)?;
        self.generation = Generation::edited(&self.master, workers);
        mark::replace(&root, self, context)
    }

    fn observe(&self, context: &Observing) -> Result<Observation> {
        let is_loaded = self.generation.is_edited(&self.master)?;
        let hits = self.hits(context)?;
        if !self.master.process.is_alive()? {
            return Ok(process_gone(self.master.process).into());
        }
        let Some(faulted) = hits else {
            let cause = format!("someone has removed {}", Counter::path(context.uid));
            return Ok(Health::Disturbed(cause).into());
        };
        if !is_loaded {
            return Ok(Health::Disturbed("someone else has reloaded nginx".into()).into());
        }
        let workers = self.master.workers()?;
        let figures = NginxEvidence {
            master_pid: self.master.process.pid,
            worker_pids: workers.iter().map(|worker| worker.pid).collect(),
            faulted,
            changes: self.changes.clone(),
            ..Default::default()
        };
        Ok(Observation {
            health: Health::Working,
            evidence: Some(evidence_of::<E>(figures)),
        })
    }

    fn needs_last_reading(&self) -> bool {
        false
    }

    fn lift(&self, context: &Undoing) -> Result<()> {
        self.restore(context)?;
        Ok(())
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        let pending_edit = match self.restore(context) {
            Err(_) if !self.master.process.is_alive()? => {
                self.cover.remove_everywhere(context)?;
                None
            }
            result => result?,
        };
        context.step("nginx-restored")?;
        // The count must not keep the fault from ending.
        let faulted = self.hits(context).unwrap_or_default();
        if let Some(counter) = &self.counter {
            counter.remove(context)?;
        }
        saved::forget(context);
        Cgroup::root()?.unmark(&context.tag())?;
        let evidence = match context.last_evidence {
            Some(evidence::Kind::Nginx(last)) => Some(evidence_of::<E>(NginxEvidence {
                faulted: faulted.unwrap_or(last.faulted),
                lingering_workers: if E::COUNTS_HITS {
                    0
                } else {
                    self.lingering(&last.worker_pids)?
                },
                pending_edit: pending_edit.unwrap_or_default(),
                ..last.clone()
            })),
            _ => None,
        };
        Ok(Undo {
            again_in: None,
            evidence,
        })
    }

    fn undo_after_reboot(&self, context: &Undoing) -> Result<Undo> {
        saved::forget(context);
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        mark::scan_as(scan, "nginx", |plan: &Self| {
            format!("an {} in PID {}", E::NAME, plan.master.process.pid)
        })
    }
}
