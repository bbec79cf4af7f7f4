//! The operator's Prometheus metrics.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;

#[derive(Clone, Default)]
pub struct Metrics {
    pub leader: Gauge,
    pub halted: Gauge,
    pub finished: Family<[(&'static str, String); 2], Counter>,
    pub errors: Family<[(&'static str, &'static str); 1], Counter>,
    pub finally_failures: Counter,
    pub skipped_ticks: Counter,
}

impl Metrics {
    pub fn registry(&self) -> Registry {
        let mut registry = Registry::with_prefix("faultd_operator");
        registry.register("leader", "Whether this replica leads", self.leader.clone());
        registry.register(
            "halted",
            "Whether the cluster is halted",
            self.halted.clone(),
        );
        registry.register(
            "runs_finished",
            "Experiments and workflows that have finished",
            self.finished.clone(),
        );
        registry.register(
            "reconcile_errors",
            "Passes over a resource that failed and will be tried again",
            self.errors.clone(),
        );
        registry.register(
            "finally_failures",
            "Workflows in which a finally step failed",
            self.finally_failures.clone(),
        );
        registry.register(
            "skips",
            "Times that a schedule began to skip ticks",
            self.skipped_ticks.clone(),
        );
        registry
    }
}
