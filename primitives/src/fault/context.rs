//! What a fault is given at each step after its plan.

use std::any::Any;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use faultd_proto::v1::evidence;

use super::{Claims, tag};
use crate::error::error;
use crate::{Node, Result, failpoint};

/// What every step has.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub node: &'a Node,
    pub uid: &'a str,
    /// During an apply: whether the engine has given it up.
    pub abandoned: Option<&'a AtomicBool>,
}

impl Context<'_> {
    pub fn tag(&self) -> String {
        tag(self.uid)
    }

    /// Marks the boundary between two changes. The crash tests kill the agent at each, and an
    /// apply that was given up stops at the next.
    pub fn step(&self, name: &str) -> Result<()> {
        failpoint::step(name, self.uid)?;
        self.ensure_wanted()
    }

    /// Fails in an apply that was given up.
    pub fn ensure_wanted(&self) -> Result<()> {
        if self
            .abandoned
            .is_some_and(|abandoned| abandoned.load(Ordering::Relaxed))
        {
            return Err(error!(System, "it was given up"));
        }
        Ok(())
    }
}

/// Another experiment that has not ended.
pub struct Other<'a> {
    pub uid: &'a str,
    /// False while it is being applied or undone.
    pub active: bool,
    pub claims: &'a Claims,
    /// A fault can downcast this to its own type, to find others of its kind.
    pub fault: &'a dyn Any,
}

pub struct Applying<'a, F> {
    pub context: Context<'a>,
    /// Time since boot.
    pub deadline: Duration,
    pub others: &'a [Other<'a>],
    pub hurry: &'a AtomicBool,
    pub store: &'a dyn Fn(&F) -> Result<()>,
}

impl<F> Applying<'_, F> {
    /// Whether the fault is to end already, so that it need not wait to reach its level.
    pub fn is_hurried(&self) -> bool {
        self.hurry.load(Ordering::Relaxed)
    }

    /// Returns once `plan` is durable. From then on an undo gets it, even if this apply fails.
    pub fn checkpoint(&self, plan: &F) -> Result<()> {
        (self.store)(plan)?;
        self.step("checkpoint")
    }
}

pub struct Observing<'a> {
    pub context: Context<'a>,
    pub last_evidence: Option<&'a evidence::Kind>,
}

pub struct Undoing<'a> {
    pub context: Context<'a>,
    pub others: &'a [Other<'a>],
    pub last_evidence: Option<&'a evidence::Kind>,
}

impl<'a, F> Deref for Applying<'a, F> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}

impl<'a> Deref for Observing<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}

impl<'a> Deref for Undoing<'a> {
    type Target = Context<'a>;

    fn deref(&self) -> &Context<'a> {
        &self.context
    }
}
