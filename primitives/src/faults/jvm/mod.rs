//! The faults inside a JVM. Each is the same engine with another request, and that engine holds
//! the deadline.

mod room;
mod select;

use std::marker::PhantomData;
use std::time::Duration;

use faultd_proto::v1::fault::Kind;
use faultd_proto::v1::{
    JvmAttachFault, JvmCallFault, JvmMethodFault, JvmPressureFault, JvmSelector, NoteCode,
};
use serde::{Deserialize, Serialize};

use crate::error::error;
use crate::fault::worker::{self, NoWorker};
use crate::fault::{
    self, Applying, Fault, Observing, Planning, Reach, Scan, Sharing, Undoing, process_gone,
};
use crate::jvm::{self, Jvm, Measure, Phase, Request, Session, Status};
use crate::linux::process::Process;
use crate::{Health, Observation, Result, Target, Undo, clock};

/// The JVM's deadline is a little before the agent's.
const EARLY_END: Duration = Duration::from_secs(1);

/// One of the API's messages for such a fault.
pub trait Spec: Clone + 'static {
    const NAME: &str;

    fn parts(&self) -> (Kind, Option<&JvmSelector>);
}

macro_rules! specs {
    ($($message:ty: $kind:ident $name:literal,)*) => {
        $(impl Spec for $message {
            const NAME: &str = $name;

            fn parts(&self) -> (Kind, Option<&JvmSelector>) {
                (Kind::$kind(self.clone()), self.jvm.as_ref())
            }
        })*
    };
}

specs! {
    JvmMethodFault: JvmMethod "jvm-method",
    JvmCallFault: JvmCall "jvm-call",
    JvmPressureFault: JvmPressure "jvm-pressure",
    JvmAttachFault: JvmAttach "jvm-attach",
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct InJvm<S> {
    session: Session,
    /// The target's first process, through which its /tmp is cleared if the JVM dies in an attach.
    first: Process,
    measure: Measure,
    /// Time since boot; set by the apply.
    deadline: Duration,
    /// Only the agent that made the plan loads it.
    #[serde(skip)]
    request: Option<Request>,
    #[serde(skip)]
    spec: PhantomData<S>,
}

/// Refuses a JVM that is frozen, and keeps it from being paused while it has something to restore.
fn need_running(planning: &mut Planning, own: &Target, request: &Request) -> Result<()> {
    let cgroup = own.cgroup()?;
    let subject = worker::running_claim(&cgroup)?;
    let what = "the target's cgroup, because a paused JVM cannot end its fault";
    if request.measure == Measure::Nothing {
        planning.need_now(subject, what)?;
    } else {
        planning.share(subject, what)?;
    }
    if cgroup.is_frozen()? {
        return Err(error!(
            Refused,
            "the target is frozen, so its JVM cannot answer; thaw it first"
        ));
    }
    Ok(())
}

fn plan_pressure(
    fault: &JvmPressureFault,
    planning: &mut Planning,
    own: &Target,
    request: &mut Request,
) -> Result<()> {
    if let Measure::Memory(name) = &request.measure {
        let subject = format!("{name} of PID {}", own.process()?.pid);
        planning.claim(subject, &format!("the JVM's {name}"))?;
    }
    if let Some(percent) = request.lowered_to {
        let text = format!("it stops at {percent}%, short of an OutOfMemoryError; see allow-oom");
        planning.note(NoteCode::WeakerThanAsked, text);
    }
    if fault.allow_oom {
        let text = "what an OutOfMemoryError does to the application is not undone, and with \
                    -XX:+ExitOnOutOfMemoryError the JVM exits";
        planning.note(NoteCode::NotUndone, text);
    }
    room::vet_threads(planning, own, room::threads_of(fault), fault.allow_oom)?;
    room::limit_memory(planning, own, request)
}

impl<S> InJvm<S> {
    fn health(&self, status: Option<&Status>) -> Health {
        let is_on = status.is_some_and(|status| status.phase == Phase::Armed);
        let is_due = clock::since_boot() + EARLY_END >= self.deadline;
        match status.and_then(Status::error) {
            Some(cause) => Health::Disturbed(cause),
            None if is_on || is_due => Health::Working,
            None => Health::Disturbed("the engine in the JVM has ended the fault early".into()),
        }
    }

    fn evidence(&self, status: Option<&Status>) -> Option<faultd_proto::v1::Evidence> {
        let pid = self.session.jvm.process.pid;
        status.map(|status| self.measure.evidence(pid, status))
    }
}

impl<S: Spec> Fault for InJvm<S> {
    type Spec = S;
    type Job = NoWorker;
    const NAME: &str = S::NAME;
    const REACH: Reach = Reach::Kernel;
    const PREPARES: bool = true;

    fn check_node() -> Result<()> {
        jvm::check_build()
    }

    /// Two attaches to one JVM would use the same files, and on the node a JVM has several names.
    fn lock(target: &Target) -> Result<String> {
        if target.identity.sandbox_id.is_empty() {
            return Ok("JVMs outside pods".into());
        }
        target.cgroup_lock()
    }

    fn plan(spec: &S, planning: &mut Planning) -> Result<Self> {
        let (kind, selector) = spec.parts();
        let mut request = Request::of(&kind)?;
        let process = select::choose(&selector.cloned().unwrap_or_default(), planning.target)?;
        planning.spare_process(process)?;
        let own = planning.target.narrowed_to(process);
        need_running(planning, &own, &request)?;
        match &kind {
            Kind::JvmPressure(fault) => plan_pressure(fault, planning, &own, &mut request)?,
            _ => room::vet_threads(planning, &own, 0, false)?,
        }
        let jvm = Jvm::of(process)?;
        jvm.vet()?;
        Ok(Self {
            session: Session::new(jvm, fault::tag(planning.uid)),
            first: planning.target.process()?,
            measure: request.measure.clone(),
            deadline: Duration::ZERO,
            request: Some(request),
            spec: PhantomData,
        })
    }

    fn sharing(&self) -> Sharing {
        Sharing::Room
    }

    fn prepare(&mut self, context: &Applying<Self>) -> Result<()> {
        let request = worker::planned(&self.request)?;
        self.session.load(request, &|name| context.step(name))
    }

    fn apply(&mut self, context: &Applying<Self>) -> Result<()> {
        self.deadline = context.deadline;
        self.session.arm(context.deadline, &|| context.is_hurried())
    }

    fn observe(&self, _context: &Observing) -> Result<Observation> {
        let status = self.session.status()?;
        let process = self.session.jvm.process;
        let health = self.health(status.as_ref());
        // A JVM that exits has lost its descriptors well before it is dead.
        if !process.is_alive()? || (health != Health::Working && !jvm::runs_a_jvm(process)) {
            return Ok(process_gone(process).into());
        }
        Ok(Observation {
            health,
            evidence: self.evidence(status.as_ref()),
        })
    }

    fn needs_last_reading(&self) -> bool {
        false
    }

    fn lift(&self, _context: &Undoing) -> Result<()> {
        self.session.stop()
    }

    fn undo(&self, context: &Undoing) -> Result<Undo> {
        let last = self.session.end()?;
        self.session.clear_through(self.first)?;
        self.undo_after_reboot(context)?;
        Ok(Undo {
            evidence: self.evidence(last.as_ref()),
            ..Undo::default()
        })
    }

    /// The node's /tmp outlives a JVM that dies in the middle of an attach.
    fn undo_after_reboot(&self, _context: &Undoing) -> Result<Undo> {
        let init = Process::find(1)?;
        init.map_or(Ok(()), |init| self.session.clear_through(init))?;
        Ok(Undo::default())
    }

    fn scan(scan: &mut Scan) -> Result<()> {
        scan.once("jvm", jvm::scan);
        Ok(())
    }
}
