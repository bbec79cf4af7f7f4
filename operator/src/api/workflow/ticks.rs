//! A Schedule step: its child at each tick, until its deadline.

use std::time::Duration;

use faultd_proto::{Invalid, invalid};
use jiff::Timestamp;

use super::MAX_STEPS;
use crate::api::schedule::{Concurrency, Timetable};
use crate::api::spec;

spec! {
    /// When a Schedule step runs its child.
    #[schemars(extend("required" = ["schedule"]))]
    pub struct Ticks {
        /// Five cron fields, or @every 10s, which counts from the step's start.
        pub schedule: String,
        /// Such as Europe/Berlin. Default: UTC.
        pub time_zone: Option<String>,
        /// Whether a tick runs while an earlier run is unfinished. Default: Forbid.
        pub concurrency_policy: Concurrency,
    }
}

impl Ticks {
    pub fn timetable(&self, start: Timestamp) -> Result<Timetable, Invalid> {
        Timetable::parse(&self.schedule, self.time_zone.as_deref(), start)
    }

    /// How many can come before the deadline, whenever the step starts.
    pub(super) fn most_within(&self, deadline: Duration) -> Result<usize, Invalid> {
        let timetable = self.timetable(Timestamp::UNIX_EPOCH)?;
        let Some(gap) = timetable.shortest_gap(Timestamp::UNIX_EPOCH) else {
            return Err(invalid!("its schedule never comes"));
        };
        let mut most = deadline.as_millis().div_ceil(gap.as_millis().max(1));
        // Its first tick is a whole interval after the start.
        if matches!(timetable, Timetable::Every(..)) {
            most = most.saturating_sub(1);
        }
        match usize::try_from(most) {
            Ok(0) => Err(invalid!("no tick comes before its deadline; raise that")),
            Ok(most) if most < MAX_STEPS => Ok(most),
            _ => Err(invalid!(
                "{most} ticks can come before its deadline, and a workflow has up to {MAX_STEPS} \
                 steps; lower the deadline, or use a Schedule resource"
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_is_room_for_each_tick_that_can_come() {
        let most = |schedule: &str, seconds| {
            let ticks = Ticks {
                schedule: schedule.into(),
                ..Ticks::default()
            };
            ticks.most_within(Duration::from_secs(seconds)).ok()
        };
        assert_eq!(most("@every 2s", 40), Some(19));
        assert_eq!(most("@every 2s", 41), Some(20));
        assert_eq!(most("0 0,23 * * *", 7200), Some(2));
        assert_eq!(most("@every 1m", 60), None);
        assert_eq!(most("* * * * *", 86_400), None);
    }
}
