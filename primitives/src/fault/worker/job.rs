//! What a worker does, as its fault states it.

use std::time::Duration;

use caps::Capability;
use procfs::KernelVersion;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Reporter;
use crate::Result;
use crate::error::Doing;
use crate::linux::privileges::NOBODY;

/// It only ever passes between two runs of one binary, so its form is free to change.
pub trait Job: Serialize + DeserializeOwned {
    /// What it says of itself. A later agent reads that, so fields are only ever added.
    type Report: Serialize + DeserializeOwned + Default + 'static;

    /// The capabilities that it keeps when it becomes `nobody`.
    const KEEPS: &[Capability];

    /// Does what needs root, on the worker's only thread and in its cgroup. It must start no
    /// thread, which would stay root.
    fn set_up(self) -> Result<Work<Self::Report>>;
}

type Run<R> = Box<dyn FnOnce(&Reporter<R>) -> Result<()>>;

pub(super) type Listen = Box<dyn Fn(serde_json::Value) -> Result<()> + Send>;

/// The part of a job that runs without root.
pub struct Work<R> {
    /// Starts when the agent says go. Once it returns, the worker idles.
    pub(super) run: Run<R>,
    pub(super) wind_down: Option<WindDown>,
    pub(super) listen: Option<Listen>,
    pub(super) group: u32,
    pub(super) also_keeps: Vec<Capability>,
}

pub(super) struct WindDown {
    pub within: Duration,
    pub run: Box<dyn FnOnce() + Send>,
}

impl<R> Work<R> {
    pub fn new(run: impl FnOnce(&Reporter<R>) -> Result<()> + 'static) -> Self {
        Self {
            run: Box::new(run),
            wind_down: None,
            listen: None,
            group: NOBODY,
            also_keeps: Vec::new(),
        }
    }

    /// Runs it in this group, and not in `nobody`'s.
    pub fn in_group(self, group: u32) -> Self {
        Self { group, ..self }
    }

    /// Adds to [`Job::KEEPS`] a capability that only some nodes need.
    pub fn also_keeping(mut self, capability: Capability) -> Self {
        self.also_keeps.push(capability);
        self
    }

    /// Lets it use the BPF maps that it holds, which from Linux 5.19 any process may.
    pub fn using_bpf_maps(self) -> Result<Self> {
        let kernel = KernelVersion::current().doing("read the kernel's version")?;
        Ok(if kernel < KernelVersion::new(5, 19, 0) {
            self.also_keeping(Capability::CAP_BPF)
        } else {
            self
        })
    }

    /// Adds a receiver for what the agent tells the worker, which runs beside the work.
    pub fn listening<M: DeserializeOwned>(
        self,
        receive: impl Fn(M) -> Result<()> + Send + 'static,
    ) -> Self {
        let listen =
            move |message| receive(serde_json::from_value(message).doing("decode an order")?);
        Self {
            listen: Some(Box::new(listen)),
            ..self
        }
    }

    /// Adds an orderly end, which runs beside the work when the agent stops the worker or its own
    /// deadline comes. After `within` the agent kills it, and anyone may before that.
    pub fn winding_down(self, within: Duration, run: impl FnOnce() + Send + 'static) -> Self {
        Self {
            wind_down: Some(WindDown {
                within,
                run: Box::new(run),
            }),
            ..self
        }
    }
}

/// The report of a job that has nothing of its own to say.
#[derive(Default, Serialize, Deserialize)]
pub struct NoReport {}

/// The job of a fault that needs no worker.
#[derive(Serialize, Deserialize)]
pub enum NoWorker {}

impl Job for NoWorker {
    type Report = NoReport;
    const KEEPS: &[Capability] = &[];

    fn set_up(self) -> Result<Work<NoReport>> {
        match self {}
    }
}
