//! An experiment's deadline and lease.

use std::time::Duration;

use faultd_proto::time;
use faultd_proto::v1::Outcome;

use super::{Entry, Phase};
use crate::engine::Now;

/// When a lease runs out, by both clocks.
#[derive(Clone, Copy)]
pub struct Lease {
    until: Option<Duration>,
    expire_time: Option<prost_types::Timestamp>,
}

impl<P> Entry<P> {
    pub fn is_one_shot(&self) -> bool {
        self.deadline.is_none()
    }

    /// Zero for a one-shot fault.
    pub fn deadline(&self) -> Duration {
        self.deadline.unwrap_or_default()
    }

    /// When it must end, unless something ends it sooner.
    pub fn due(&self) -> Option<Duration> {
        if matches!(
            self.phase,
            Phase::Preparing {
                holds_clock: true,
                ..
            }
        ) {
            return None;
        }
        self.deadline.into_iter().chain(self.lease_until).min()
    }

    /// How long the target may have felt it after it should have ended.
    pub fn lateness(&self, now: Now) -> Duration {
        let end = self.due().into_iter().chain(self.stopped_at).min();
        match end {
            Some(end) if self.plan.is_some() && !self.is_off && !self.is_one_shot() => {
                now.since_boot.saturating_sub(end)
            }
            _ => Duration::ZERO,
        }
    }

    pub(super) fn start_clock(&mut self, now: Now) {
        if self.record.duration.is_some() {
            let duration = time::duration(self.record.duration);
            self.deadline = Some(now.since_boot + duration);
            self.record.deadline = Some((now.wall + duration).into());
        }
        self.start_lease(now);
    }

    fn start_lease(&mut self, now: Now) {
        if self.record.lease.is_some() {
            let term = time::duration(self.record.lease);
            self.set_lease(Lease {
                until: Some(now.since_boot + term),
                expire_time: Some((now.wall + term).into()),
            });
        }
    }

    pub fn lease(&self) -> Lease {
        Lease {
            until: self.lease_until,
            expire_time: self.record.lease_expire_time,
        }
    }

    pub fn set_lease(&mut self, lease: Lease) {
        self.lease_until = lease.until;
        self.record.lease_expire_time = lease.expire_time;
        if let Some(told) = &mut self.withheld {
            told.lease_expire_time = lease.expire_time;
        }
    }

    /// Returns false if it is too late.
    pub fn renew(&mut self, now: Now) -> bool {
        self.check_clock(now);
        let is_renewable = self.ending().is_none();
        if is_renewable {
            self.start_lease(now);
        }
        is_renewable
    }

    pub fn check_clock(&mut self, now: Now) {
        let due = self.due().filter(|due| *due <= now.since_boot);
        if due.is_none() || self.ending().is_some() {
            return;
        }
        if due == self.deadline {
            self.stop(Outcome::Expired, "its deadline came", "", now);
        } else {
            self.stop(Outcome::LeaseLost, "its lease was not renewed", "", now);
        }
    }
}
