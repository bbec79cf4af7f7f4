//! The agent's Prometheus metrics. They name no UID, pod or caller.

use std::sync::atomic::AtomicU64;

use faultd_proto::schema::short_name;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;

use crate::engine::Census;

type Labels = [(&'static str, String); 2];

/// Calls to the API, by method and status code.
pub type Requests = Family<Labels, Counter>;

pub struct Readings {
    pub census: Census,
    pub requests: Requests,
    pub journal_writable: bool,
    pub watchdog_ready: bool,
}

pub fn gather(
    Readings {
        census,
        requests,
        journal_writable,
        watchdog_ready,
    }: Readings,
) -> Registry {
    let word = |name: &str| short_name(name).to_lowercase();
    let live = Family::<Labels, Gauge<u64, AtomicU64>>::default();
    let endings = Family::<Labels, Counter>::default();
    for ((fault, state), count) in census.live {
        live.get_or_create(&[
            ("fault", fault.to_owned()),
            ("state", word(state.as_str_name())),
        ])
        .set(count);
    }
    for ((fault, outcome), count) in census.endings {
        endings
            .get_or_create(&[
                ("fault", fault.to_owned()),
                ("outcome", word(outcome.as_str_name())),
            ])
            .inc_by(count);
    }
    let mut registry = Registry::with_prefix("faultd");
    registry.register("experiments", "Experiments that have not ended", live);
    registry.register(
        "experiments_ended",
        "Experiments that this process has ended",
        endings,
    );
    registry.register("requests", "Calls to the API", requests);
    registry.register(
        "failing_undos",
        "Experiments whose latest undo failed",
        ConstGauge::new(census.failing_undos),
    );
    registry.register(
        "overdue_seconds",
        "How far the latest fault is past its deadline or lease",
        ConstGauge::new(census.overdue.as_secs_f64()),
    );
    let flags = [
        ("halted", "Whether the agent is halted", census.halted),
        (
            "journal_writable",
            "Whether the journal took its latest write",
            journal_writable,
        ),
        (
            "watchdog_ready",
            "Whether a watchdog stands by",
            watchdog_ready,
        ),
    ];
    flags.into_iter().for_each(|(name, help, flag)| {
        registry.register(name, help, ConstGauge::new(u64::from(flag)))
    });
    registry
}
