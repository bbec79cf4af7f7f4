//! One fault's engine in one JVM, from its loading to its leaving.

use std::time::Duration;

use faultd_proto::text::quoted;
use faultd_proto::time;
use serde::{Deserialize, Serialize};

use super::attach::Turn;
use super::channel::{self, Channel, Order};
use super::tmp::Tmp;
use super::{
    BOOT_JAR, ENGINE_JAR, Jvm, Phase, Request, Status, Step, attach, flags, runs_a_jvm, traces,
};
use crate::error::{Doing, error};
use crate::linux::process::Process;
use crate::{Result, clock};

const READY_TIMEOUT: Duration = Duration::from_secs(40);
const ARM_TIMEOUT: Duration = Duration::from_secs(20);

/// A load that is still growing after this long counts as begun.
const SETTLE_TIMEOUT: Duration = Duration::from_secs(10);

/// An undo that takes longer reports that, and is tried again.
const END_TIMEOUT: Duration = Duration::from_secs(8);

/// Journals store it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Session {
    pub jvm: Jvm,
    tag: String,
    /// The JVM's descriptor of the channel. Knowing it saves a search through all of them.
    descriptor: Option<u32>,
}

impl Session {
    pub fn new(jvm: Jvm, tag: String) -> Self {
        Self {
            jvm,
            tag,
            descriptor: None,
        }
    }

    /// Returns once the engine is ready, with nothing left in the target's /tmp. Nothing acts yet.
    pub fn load(&mut self, request: &Request, step: Step) -> Result<()> {
        let _turn = Turn::take(self.jvm.process)?;
        let mut tmp = Tmp::of(self.jvm.process)?;
        if !tmp.is_writable_by(&self.jvm)? {
            tmp = tmp.cover(&self.jvm, &channel::name(&self.tag))?;
        }
        let attached = self.attach(&tmp, request, step);
        // Through what is open, because the JVM may have died meanwhile.
        let cleared = traces::clear(&tmp, self.jvm.inner_pid, &self.tag);
        let reply = attached?;
        cleared?;
        step("attach-done")?;

        self.descriptor = self.find_descriptor()?;
        let Some(channel) = self.channel()? else {
            return Err(self.not_loaded(&reply));
        };
        self.await_status(&channel, READY_TIMEOUT, |status| {
            status.phase >= Phase::Ready
        })?
        .ok_or_else(|| stalled("get ready", READY_TIMEOUT))?;
        Ok(())
    }

    fn attach(&self, tmp: &Tmp, request: &Request, step: Step) -> Result<String> {
        let name = channel::name(&self.tag);
        step("attach-start")?;
        let boot = traces::boot_jar_name(self.jvm.inner_pid);
        let write = || {
            // It is made first and removed last, so it stands for the files that have no tag.
            tmp.create(&name, &channel::content(&request.text))?;
            tmp.create(&format!("{name}.jar"), ENGINE_JAR)?;
            tmp.remove(&boot)?;
            tmp.create(&boot, BOOT_JAR)
        };
        let written = self.jvm.as_its_user(write);
        written.doing("write the engine to the JVM's /tmp")?;
        step("attach-files")?;
        let jar = format!("/tmp/{boot}");
        attach::load(&self.jvm, tmp, &jar, &format!("/tmp/{name}"), step)
    }

    /// Removes what the attach has put into /tmp, through any process that shares the JVM's.
    pub fn clear_through(&self, viewer: Process) -> Result<()> {
        let tmp = Tmp::find(viewer)?;
        tmp.map_or(Ok(()), |tmp| {
            traces::clear(&tmp, self.jvm.inner_pid, &self.tag)
        })
    }

    fn not_loaded(&self, reply: &str) -> crate::Error {
        if reply.contains("EnableDynamicAgentLoading") {
            return flags::no_agents(self.jvm.process.pid);
        }
        if self.jvm.process.is_alive().is_ok_and(|is_alive| !is_alive) {
            return Jvm::gone(self.jvm.process);
        }
        error!(
            Refused,
            "the JVM did not load the engine, and answered {}; its own log says why. It must be \
             Java 8 or later, with no security manager, and with memory to spare",
            quoted(&Vec::from_iter(reply.split_whitespace()).join(" "))
        )
    }

    fn find_descriptor(&self) -> Result<Option<u32>> {
        let mut channels = channel::all_in(self.jvm.process.pid)?.into_iter();
        let own = channels.find(|(_, tag)| *tag == self.tag);
        Ok(own.map(|(descriptor, _)| descriptor))
    }

    /// `None` if the engine has left, which it does only when it has restored the JVM.
    fn channel(&self) -> Result<Option<Channel>> {
        let descriptor = match self.descriptor {
            Some(known) => Some(known),
            None => self.find_descriptor()?,
        };
        descriptor.map_or(Ok(None), |found| Channel::open(&self.jvm, found, &self.tag))
    }

    /// `None` if the time runs out. Fails if the engine does.
    fn await_status(
        &self,
        channel: &Channel,
        time_limit: Duration,
        is_awaited: impl Fn(&Status) -> bool,
    ) -> Result<Option<Status>> {
        let mut status = Status::default();
        let has_come = clock::wait_until(time_limit, || {
            status = channel.status()?;
            if let Some(cause) = status.error() {
                return Err(error!(Refused, "{cause}"));
            }
            if !self.jvm.process.is_alive()? {
                return Err(Jvm::gone(self.jvm.process));
            }
            Ok(is_awaited(&status))
        })?;
        Ok(has_come.then_some(status))
    }

    /// Starts the fault, until a time since boot. Returns once it has reached its level, or as soon
    /// as it is on if `is_hurried`.
    pub fn arm(&self, deadline: Duration, is_hurried: &dyn Fn() -> bool) -> Result<()> {
        let left = || error!(System, "the engine had left before the fault could start");
        let channel = self.channel()?.ok_or_else(left)?;
        // A reading that was old, because the JVM stood still, would end the fault early.
        let old = channel.status()?.clock;
        let is_fresh = |status: &Status| status.clock != old || status.phase != Phase::Ready;
        let fresh = self.await_status(&channel, ARM_TIMEOUT, is_fresh);
        let fresh = fresh.and_then(|fresh| fresh.ok_or_else(|| stalled("answer", ARM_TIMEOUT)));
        let fresh = fresh.map_err(crate::Error::before_acting)?;
        if fresh.phase != Phase::Ready {
            return Err(left().before_acting());
        }
        channel.arm(fresh.clock, deadline)?;
        self.await_status(&channel, ARM_TIMEOUT, |status| status.phase >= Phase::Armed)?
            .ok_or_else(|| stalled("start", ARM_TIMEOUT))?;
        self.await_status(&channel, SETTLE_TIMEOUT, |status| {
            status.is_settled || status.phase > Phase::Armed || is_hurried()
        })?;
        Ok(())
    }

    /// `None` if the engine has left.
    pub fn status(&self) -> Result<Option<Status>> {
        self.channel()?.map(|channel| channel.status()).transpose()
    }

    /// Takes the effect off, without waiting.
    pub fn stop(&self) -> Result<()> {
        let channel = self.channel()?;
        channel.map_or(Ok(()), |channel| channel.order(Order::Stop))
    }

    /// Returns once the JVM is as it was, with the last status if the engine was still there.
    pub fn end(&self) -> Result<Option<Status>> {
        // Whatever is wrong with /tmp, the effect must go.
        self.stop()?;
        // An attach that is still on its way then finds no file to load.

        self.clear_through(self.jvm.process)?;
        let Some(channel) = self.channel()? else {
            return Ok(None);
        };
        channel.order(Order::Stop)?;
        let mut last = Status::default();
        let is_restored = clock::wait_until(END_TIMEOUT, || {
            last = channel.status()?;
            Ok(last.phase == Phase::Restored || self.channel()?.is_none())
        })?;
        if !is_restored {
            // A JVM that has become another program may have left it the channel.
            let is_there = runs_a_jvm(self.jvm.process);
            return if is_there {
                Err(not_restored(&last))
            } else {
                Ok(None)
            };
        }
        channel.order(Order::Leave)?;
        if !clock::wait_until(END_TIMEOUT, || Ok(self.channel()?.is_none()))? {
            return Err(stalled("leave", END_TIMEOUT));
        }
        Ok(Some(last))
    }
}

fn stalled(what: &str, time_limit: Duration) -> crate::Error {
    error!(
        System,
        "the engine in the JVM did not {what} within {}; the JVM is stopped, starved or collecting",
        time::show(time_limit)
    )
}

fn not_restored(last: &Status) -> crate::Error {
    if last.phase < Phase::Ending {
        return stalled("stop", END_TIMEOUT);
    }
    let cause = last.lines("error").into_iter().next();
    error!(
        System,
        "the fault acts no more, but the JVM is not restored yet: {}",
        cause.as_deref().unwrap_or("the engine is still at work")
    )
}
