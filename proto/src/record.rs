//! Questions that can be asked of a record.

use crate::schema::short_name;
use crate::v1::{Acted, Evidence, Experiment, ExperimentFilter, Outcome, State, evidence};

impl ExperimentFilter {
    pub fn matches(&self, record: &Experiment) -> bool {
        let on_pod = |pod: &crate::v1::ResolvedTarget| {
            self.pod == pod.pod_uid || self.pod.split_once('/') == Some((&pod.namespace, &pod.pod))
        };
        (self.uids.is_empty() || self.uids.contains(&record.uid))
            && (self.states.is_empty() || self.states.contains(&record.state))
            && (self.faults.is_empty()
                || self.faults.iter().any(|name| name == record.fault_name()))
            && (self.pod.is_empty() || record.resolved_target.as_ref().is_some_and(on_pod))
            && self
                .labels
                .iter()
                .all(|(key, value)| record.labels.get(key) == Some(value))
    }
}

impl Evidence {
    /// Whether the undo has left something in place, lest the workload lose what it wrote.
    pub fn shows_remains(&self) -> bool {
        matches!(&self.kind, Some(evidence::Kind::File(file)) if !file.stayed.is_empty())
    }

    /// Whether the fault has touched anything. One can be in place and meet no packet or no load.
    pub fn shows_effect(&self) -> bool {
        use evidence::Kind;
        let Some(kind) = &self.kind else {
            return false;
        };
        match kind {
            Kind::Network(network) => network.matched_packets > 0,
            Kind::Cpu(cpu) => cpu.worker_seconds > 0.0,
            Kind::Memory(memory) => memory.held_bytes > 0 || memory.oom_kills > 0,
            Kind::DiskFill(fill) => fill.filled_bytes > 0 || fill.filled_inodes > 0,
            Kind::Kill(kill) => !kill.exits.is_empty() || !kill.sandbox_id.is_empty(),
            Kind::PortHold(hold) => hold.sockets > 0,
            Kind::DiskBurn(burn) => burn.read_bytes > 0 || burn.written_bytes > 0,
            // The kernel counts how long a CPU quota holds a target back, but not a disk limit.
            Kind::Throttle(throttle) => {
                let mut names = throttle.settings.iter().map(|setting| &setting.name);
                throttle.throttled_seconds > 0.0 || names.any(|name| !name.starts_with("cpu."))
            }
            Kind::Pause(pause) => pause.frozen_processes > 0,
            Kind::PidExhaust(pids) => pids.current > 0,
            Kind::Processes(signalled) => !signalled.processes.is_empty(),
            Kind::Reset(reset) => reset.faulted > 0 || reset.rejected_packets > 0,
            Kind::Dns(dns) => dns.faulted > 0,
            Kind::Http(http) => http.faulted > 0,
            Kind::Calls(calls) => calls.faulted > 0,
            Kind::Clock(clock) => clock.offset.is_some(),
            Kind::File(file) => !file.changes.is_empty(),
            Kind::Script(script) => script.faulted > 0,
            Kind::Hosts(hosts) => !hosts.entries.is_empty(),
            Kind::Systemd(systemd) => !systemd.stopped_units.is_empty(),
            Kind::Nginx(nginx) => nginx.faulted > 0 || !nginx.changes.is_empty() || nginx.killed,
            Kind::Jvm(jvm) => {
                let taken = [
                    jvm.held_bytes,
                    jvm.threads,
                    jvm.collections,
                    jvm.connections,
                ];
                jvm.faulted > 0 || taken.iter().any(|amount| *amount > 0)
            }
        }
    }
}

impl Experiment {
    /// Its outcome once it has ended, and its state until then: `ACTIVE`, `EXPIRED`.
    pub fn standing(&self) -> &'static str {
        let has_ended = self.state() == State::Ended;
        short_name(if has_ended {
            self.outcome().as_str_name()
        } else {
            self.state().as_str_name()
        })
    }

    /// The most telling thing that is known of it: its error, its evidence or its cause.
    pub fn findings(&self) -> &str {
        let summary = self
            .evidence
            .as_ref()
            .map_or("", |evidence| &evidence.summary);
        let candidates = [
            self.error.as_str(),
            if self.miscarried() {
                &self.cause
            } else {
                summary
            },
            &self.cause,
        ];
        candidates
            .into_iter()
            .find(|text| !text.is_empty())
            .unwrap_or_default()
    }

    /// Whether it ended, or is ending, without having run as asked.
    pub fn miscarried(&self) -> bool {
        let is_over = matches!(self.state(), State::Recovering | State::Ended);
        matches!(
            self.outcome(),
            Outcome::Failed | Outcome::Interrupted | Outcome::Cancelled
        ) || (is_over && self.acted() != Acted::Yes)
    }

    /// The kind of its fault, such as `disk-fill`; empty for a cancelled or pruned record.
    pub fn fault_name(&self) -> &'static str {
        self.fault.as_ref().map_or("", |fault| fault.name())
    }
}
