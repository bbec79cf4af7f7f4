//! Notices what could disturb a network fault, with no need to read its rules back.

use netlink_sys::protocols::NETLINK_ROUTE;

use super::Network;
use crate::linux::netfilter;
use crate::linux::netlink::Announcements;
use crate::linux::netns::{Netns, OpenNetns};
use crate::linux::traffic::{Hook, Side};
use crate::{Result, Tripwire};

/// It keeps the namespace alive, until the look after the target has left it.
pub struct Changes {
    netns: Netns,
    opened: OpenNetns,
    hooks: Vec<Hook>,
    announcements: Vec<Announcements>,
}

impl Changes {
    pub fn listen(fault: &Network) -> Result<Self> {
        let opened = fault.netns.require()?;
        let announcements = opened.run(|| {
            let groups = [libc::RTNLGRP_LINK, libc::RTNLGRP_TC];
            let mut all = vec![Announcements::listen(NETLINK_ROUTE, &groups)?];
            if fault.sides.contains(&Side::In) {
                all.push(netfilter::listen_to_tables()?);
            }
            Ok(all)
        })?;
        Ok(Self {
            netns: fault.netns.clone(),
            opened,
            hooks: fault.hooks().map(|(_, hook)| hook).collect(),
            announcements,
        })
    }

    /// The kernel announces no program that is attached through tcx.
    fn has_tcx_program(&self) -> Result<bool> {
        let has_one = |hook: &Hook| hook.tcx_programs() > 0;
        self.opened.run(|| Ok(self.hooks.iter().any(has_one)))
    }
}

impl Tripwire for Changes {
    fn is_tripped(&self) -> bool {
        self.announcements.iter().any(Announcements::have_come)
            || !self.netns.seems_in_place()
            || self.has_tcx_program().unwrap_or(true)
    }
}
