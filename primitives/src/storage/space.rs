//! A filesystem's space and inodes, counted as `df` counts them.

use std::os::fd::AsFd;

use faultd_proto::quantity::{about_bytes, whole};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{Doing, error};

/// The kubelet's default for `nodefs.inodesFree`.
const EVICTION_INODES_PERCENT: u64 = 5;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Space {
    pub capacity: u64,
    pub used: u64,
    /// Without the blocks that are reserved for root.
    pub available: u64,
    pub inodes: u64,
    pub available_inodes: u64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    Add(u64),
    Percent(f64),
    Leave(u64),
    InodesPercent(f64),
}

impl Goal {
    pub fn is_of_inodes(self) -> bool {
        matches!(self, Self::InodesPercent(_))
    }
}

/// What must stay available, so that the kubelet evicts nobody.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Floor {
    pub bytes: u64,
    pub inodes: u64,
}

impl Space {
    pub fn of(folder: impl AsFd) -> Result<Self> {
        let stat = rustix::fs::fstatvfs(folder).doing("measure the filesystem")?;
        Ok(Self {
            capacity: stat.f_blocks * stat.f_frsize,
            used: stat.f_blocks.saturating_sub(stat.f_bfree) * stat.f_frsize,
            available: stat.f_bavail * stat.f_frsize,
            inodes: stat.f_files,
            available_inodes: stat.f_ffree,
        })
    }

    /// As it will be once so many bytes, or inodes, are taken.
    pub fn after_taking(mut self, goal: Goal, amount: u64) -> Self {
        if goal.is_of_inodes() {
            self.available_inodes = self.available_inodes.saturating_sub(amount);
        } else {
            self.used += amount.min(self.available);
            self.available = self.available.saturating_sub(amount);
        }
        self
    }

    pub fn used_percent(&self) -> f64 {
        100.0 * self.used as f64 / (self.used + self.available).max(1) as f64
    }

    /// Bytes, or inodes, still to take when `taken` have been.
    pub fn shortfall(&self, goal: Goal, taken: u64) -> u64 {
        // df rounds up, so the aim is a hair below the figure that it should show.
        let share = |total: u64, percent: f64, hair: u64| {
            whole((total as f64 * percent / 100.0).floor()).saturating_sub(if percent < 100.0 {
                hair
            } else {
                0
            })
        };
        match goal {
            Goal::Add(bytes) => bytes.saturating_sub(taken),
            Goal::Percent(percent) => {
                share(self.used + self.available, percent, 64 << 10).saturating_sub(self.used)
            }
            Goal::Leave(bytes) => self.available.saturating_sub(bytes),
            Goal::InodesPercent(percent) => {
                share(self.inodes, percent, 0).saturating_sub(self.inodes - self.available_inodes)
            }
        }
    }

    /// Bytes, or inodes, that can be taken before the floor.
    pub fn room(&self, goal: Goal, floor: Floor) -> u64 {
        match goal {
            Goal::InodesPercent(_) => self.available_inodes.saturating_sub(floor.inodes),
            _ => self.available.saturating_sub(floor.bytes),
        }
    }

    pub fn eviction_floor(&self, available_percent: u64) -> Floor {
        Floor {
            bytes: self.capacity / 100 * available_percent,
            inodes: self.inodes * EVICTION_INODES_PERCENT / 100,
        }
    }

    /// Returns what the goal would take, or refuses it.
    pub fn admit(&self, goal: Goal, floor: Floor) -> Result<u64> {
        let show = |amount| {
            if goal.is_of_inodes() {
                format!("{amount} inodes")
            } else {
                about_bytes(amount)
            }
        };
        let wanted = self.shortfall(goal, 0);
        match goal {
            Goal::InodesPercent(_) if self.inodes == 0 => Err(error!(
                Refused,
                "the filesystem has no limit on inodes; fill its space"
            )),
            _ if wanted == 0 => Err(error!(
                Refused,
                "the filesystem is that full already, so this would do nothing; ask for more"
            )),
            _ if wanted > self.room(goal, Floor::default()) => Err(error!(
                Refused,
                "the filesystem has {} available, not {}; ask for less",
                show(self.room(goal, Floor::default())),
                show(wanted)
            )),
            _ if wanted > self.room(goal, floor) => Err(error!(
                Refused,
                "{} would take a filesystem of the node past the kubelet's eviction threshold, \
                 which is {} away; ask for less, or fill it with --allow-eviction",
                show(wanted),
                show(self.room(goal, floor))
            )),
            _ => Ok(wanted),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const GI: u64 = 1 << 30;
    const SPACE: Space = Space {
        capacity: 100 * GI,
        used: 45 * GI,
        available: 50 * GI,
        inodes: 1000,
        available_inodes: 900,
    };

    #[test]
    fn a_percentage_leaves_out_the_reserved_blocks_as_df_does() {
        assert_eq!(
            SPACE.shortfall(Goal::Percent(80.0), 0),
            31 * GI - (64 << 10)
        );
        assert_eq!(SPACE.shortfall(Goal::Percent(100.0), 0), 50 * GI);
        assert_eq!(SPACE.shortfall(Goal::InodesPercent(50.0), 0), 400);
    }

    #[test]
    fn the_eviction_threshold_is_the_boundary() {
        let floor = SPACE.eviction_floor(10);
        assert!(SPACE.admit(Goal::Leave(10 * GI), floor).is_ok());
        assert!(
            SPACE
                .admit(Goal::Leave(10 * GI - 4096), floor)
                .unwrap_err()
                .message
                .contains("--allow-eviction")
        );
        assert!(SPACE.admit(Goal::InodesPercent(96.0), floor).is_err());
        assert!(
            SPACE
                .admit(Goal::Percent(10.0), floor)
                .unwrap_err()
                .message
                .contains("do nothing")
        );
    }
}
