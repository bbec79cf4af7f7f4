//! The generated messages of 0.1.0. They may gain fields and values.

use crate::same;

fn v1_evidence_kind(it: faultd_proto::v1::evidence::Kind) {
    match it {
        faultd_proto::v1::evidence::Kind::Network(first) => {
            _ = same::<faultd_proto::v1::NetworkEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::Cpu(first) => {
            _ = same::<faultd_proto::v1::CpuEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::Memory(first) => {
            _ = same::<faultd_proto::v1::MemoryEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::DiskFill(first) => {
            _ = same::<faultd_proto::v1::DiskFillEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::Kill(first) => {
            _ = same::<faultd_proto::v1::KillEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::PortHold(first) => {
            _ = same::<faultd_proto::v1::PortHoldEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::DiskBurn(first) => {
            _ = same::<faultd_proto::v1::DiskBurnEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::Throttle(first) => {
            _ = same::<faultd_proto::v1::ThrottleEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::Pause(first) => {
            _ = same::<faultd_proto::v1::PauseEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::PidExhaust(first) => {
            _ = same::<faultd_proto::v1::PidExhaustEvidence>(first)
        }
        faultd_proto::v1::evidence::Kind::Processes(first) => {
            _ = same::<faultd_proto::v1::ProcessEvidence>(first)
        }
        _ => {}
    }
}
fn v1_throttle_evidence_setting(it: faultd_proto::v1::throttle_evidence::Setting) {
    let _: String = it.name;
    let _: String = it.before;
    let _: String = it.during;
    let _: bool = it.changed_by_others;
}
fn v1_process_evidence_process(it: faultd_proto::v1::process_evidence::Process) {
    let _: u32 = it.pid;
    let _: String = it.name;
    let _: String = it.state;
}
fn v1_kill_evidence_exit(it: faultd_proto::v1::kill_evidence::Exit) {
    let _: String = it.container_id;
    let _: String = it.container;
    let _: Option<i32> = it.exit_code;
    let _: Option<prost_types::Timestamp> = it.exit_time;
}
fn v1_fault_kind(it: faultd_proto::v1::fault::Kind) {
    match it {
        faultd_proto::v1::fault::Kind::Network(first) => {
            _ = same::<faultd_proto::v1::NetworkFault>(first)
        }
        faultd_proto::v1::fault::Kind::Cpu(first) => _ = same::<faultd_proto::v1::CpuFault>(first),
        faultd_proto::v1::fault::Kind::Memory(first) => {
            _ = same::<faultd_proto::v1::MemoryFault>(first)
        }
        faultd_proto::v1::fault::Kind::DiskFill(first) => {
            _ = same::<faultd_proto::v1::DiskFillFault>(first)
        }
        faultd_proto::v1::fault::Kind::ContainerKill(first) => {
            _ = same::<faultd_proto::v1::ContainerKillFault>(first)
        }
        faultd_proto::v1::fault::Kind::PodKill(first) => {
            _ = same::<faultd_proto::v1::PodKillFault>(first)
        }
        faultd_proto::v1::fault::Kind::PortHold(first) => {
            _ = same::<faultd_proto::v1::PortHoldFault>(first)
        }
        faultd_proto::v1::fault::Kind::DiskBurn(first) => {
            _ = same::<faultd_proto::v1::DiskBurnFault>(first)
        }
        faultd_proto::v1::fault::Kind::Throttle(first) => {
            _ = same::<faultd_proto::v1::ThrottleFault>(first)
        }
        faultd_proto::v1::fault::Kind::Pause(first) => {
            _ = same::<faultd_proto::v1::PauseFault>(first)
        }
        faultd_proto::v1::fault::Kind::PidExhaust(first) => {
            _ = same::<faultd_proto::v1::PidExhaustFault>(first)
        }
        faultd_proto::v1::fault::Kind::ProcessKill(first) => {
            _ = same::<faultd_proto::v1::ProcessKillFault>(first)
        }
        faultd_proto::v1::fault::Kind::ProcessStop(first) => {
            _ = same::<faultd_proto::v1::ProcessStopFault>(first)
        }
        _ => {}
    }
}
fn v1_cpu_fault_level(it: faultd_proto::v1::cpu_fault::Level) {
    match it {
        faultd_proto::v1::cpu_fault::Level::Cores(first) => _ = same::<f64>(first),
        faultd_proto::v1::cpu_fault::Level::Percent(first) => _ = same::<f64>(first),
        _ => {}
    }
}
fn v1_memory_fault_level(it: faultd_proto::v1::memory_fault::Level) {
    match it {
        faultd_proto::v1::memory_fault::Level::SizeBytes(first) => _ = same::<u64>(first),
        faultd_proto::v1::memory_fault::Level::Percent(first) => _ = same::<f64>(first),
        faultd_proto::v1::memory_fault::Level::LeaveBytes(first) => _ = same::<u64>(first),
        _ => {}
    }
}
fn v1_disk_fill_fault_level(it: faultd_proto::v1::disk_fill_fault::Level) {
    match it {
        faultd_proto::v1::disk_fill_fault::Level::SizeBytes(first) => _ = same::<u64>(first),
        faultd_proto::v1::disk_fill_fault::Level::Percent(first) => _ = same::<f64>(first),
        faultd_proto::v1::disk_fill_fault::Level::LeaveBytes(first) => _ = same::<u64>(first),
        faultd_proto::v1::disk_fill_fault::Level::InodesPercent(first) => _ = same::<f64>(first),
        _ => {}
    }
}
fn v1_target_kind(it: faultd_proto::v1::target::Kind) {
    match it {
        faultd_proto::v1::target::Kind::Pod(first) => _ = same::<String>(first),
        faultd_proto::v1::target::Kind::ContainerId(first) => _ = same::<String>(first),
        faultd_proto::v1::target::Kind::ContainerName(first) => _ = same::<String>(first),
        faultd_proto::v1::target::Kind::Pid(first) => _ = same::<u32>(first),
        faultd_proto::v1::target::Kind::Node(first) => _ = same::<bool>(first),
        _ => {}
    }
}
use faultd_proto::v1::agent_service_client::AgentServiceClient as _;
use faultd_proto::v1::agent_service_server::AgentService as _;
use faultd_proto::v1::agent_service_server::AgentServiceServer as _;
use faultd_proto::v1::agent_service_server::SERVICE_NAME as _;
fn v1_field_rule(it: faultd_proto::v1::FieldRule) {
    let _: String = it.name;
    let _: i32 = it.unit;
    let _: f64 = it.min;
    let _: f64 = it.max;
    let _: u32 = it.max_items;
    let _: bool = it.required;
    let _: Vec<String> = it.needs;
    let _: Vec<String> = it.excludes;
    let _: bool = it.inline;
}
fn v1_message_rule(it: faultd_proto::v1::MessageRule) {
    let _: Vec<String> = it.any_of;
    let _: bool = it.one_shot;
    let _: Vec<String> = it.examples;
    let _: bool = it.pod_wide;
}
fn v1_unit(it: faultd_proto::v1::Unit) {
    match it {
        faultd_proto::v1::Unit::Unspecified => {}
        faultd_proto::v1::Unit::Bytes => {}
        faultd_proto::v1::Unit::Percent => {}
        faultd_proto::v1::Unit::Cores => {}
        faultd_proto::v1::Unit::BitsPerSecond => {}
        faultd_proto::v1::Unit::BytesPerSecond => {}
        faultd_proto::v1::Unit::Peer => {}
        faultd_proto::v1::Unit::Ports => {}
        faultd_proto::v1::Unit::CpuList => {}
        faultd_proto::v1::Unit::Path => {}
        faultd_proto::v1::Unit::Signal => {}
        faultd_proto::v1::Unit::Uid => {}
        faultd_proto::v1::Unit::Pod => {}
        _ => {}
    }
}
fn v1_matcher(it: faultd_proto::v1::Matcher) {
    let _: Vec<String> = it.peers;
    let _: Vec<String> = it.peer_ports;
    let _: Vec<String> = it.local_ports;
    let _: Vec<i32> = it.protocols;
    let _: Vec<String> = it.except_peers;
    let _: Vec<String> = it.except_ports;
    let _: Vec<String> = it.except_peer_ports;
    let _: Vec<String> = it.except_local_ports;
    let _: Vec<i32> = it.except_protocols;
    let _: i32 = it.only_direction;
}
fn v1_network_fault(it: faultd_proto::v1::NetworkFault) {
    let _: Option<prost_types::Duration> = it.delay;
    let _: Option<prost_types::Duration> = it.jitter;
    let _: f64 = it.correlation_percent;
    let _: i32 = it.distribution;
    let _: f64 = it.loss_percent;
    let _: f64 = it.burst_loss_percent;
    let _: u32 = it.burst_length;
    let _: f64 = it.duplicate_percent;
    let _: f64 = it.corrupt_percent;
    let _: f64 = it.reorder_percent;
    let _: u32 = it.reorder_gap;
    let _: f64 = it.reorder_correlation_percent;
    let _: u64 = it.rate_bits_per_second;
    let _: bool = it.partition;
    let _: u64 = it.seed;
    let _: i32 = it.direction;
    let _: Vec<String> = it.interfaces;
    let _: Vec<faultd_proto::v1::Matcher> = it.matchers;
    let _: bool = it.include_node_traffic;
    let _: f64 = it.loss_correlation_percent;
    let _: f64 = it.duplicate_correlation_percent;
    let _: f64 = it.corrupt_correlation_percent;
}
fn v1_port_hold_fault(it: faultd_proto::v1::PortHoldFault) {
    let _: Vec<String> = it.ports;
    let _: Vec<i32> = it.protocols;
}
fn v1_direction(it: faultd_proto::v1::Direction) {
    match it {
        faultd_proto::v1::Direction::Unspecified => {}
        faultd_proto::v1::Direction::Out => {}
        faultd_proto::v1::Direction::In => {}
        faultd_proto::v1::Direction::Both => {}
        _ => {}
    }
}
fn v1_distribution(it: faultd_proto::v1::Distribution) {
    match it {
        faultd_proto::v1::Distribution::Unspecified => {}
        faultd_proto::v1::Distribution::Uniform => {}
        faultd_proto::v1::Distribution::Normal => {}
        faultd_proto::v1::Distribution::Pareto => {}
        _ => {}
    }
}
fn v1_protocol(it: faultd_proto::v1::Protocol) {
    match it {
        faultd_proto::v1::Protocol::Unspecified => {}
        faultd_proto::v1::Protocol::Tcp => {}
        faultd_proto::v1::Protocol::Udp => {}
        faultd_proto::v1::Protocol::Icmp => {}
        faultd_proto::v1::Protocol::Sctp => {}
        _ => {}
    }
}
fn v1_evidence(it: faultd_proto::v1::Evidence) {
    let _: String = it.summary;
    let _: Option<faultd_proto::v1::evidence::Kind> = it.kind;
}
fn v1_network_evidence(it: faultd_proto::v1::NetworkEvidence) {
    let _: u64 = it.matched_packets;
    let _: u64 = it.matched_bytes;
    let _: u64 = it.dropped_packets;
    let _: u64 = it.overflow_packets;
    let _: u64 = it.shared_dropped_packets;
    let _: u64 = it.shared_overflow_packets;
    let _: Vec<String> = it.spared;
    let _: Vec<String> = it.interfaces;
    let _: i32 = it.direction;
    let _: bool = it.seeded;
}
fn v1_cpu_evidence(it: faultd_proto::v1::CpuEvidence) {
    let _: u32 = it.worker_pid;
    let _: f64 = it.worker_seconds;
    let _: f64 = it.worker_cores;
    let _: f64 = it.target_cores;
    let _: f64 = it.limit_cores;
}
fn v1_memory_evidence(it: faultd_proto::v1::MemoryEvidence) {
    let _: u32 = it.worker_pid;
    let _: u64 = it.held_bytes;
    let _: u64 = it.target_bytes;
    let _: u64 = it.limit_bytes;
    let _: bool = it.giving_way;
    let _: u64 = it.oom_kills;
}
fn v1_disk_fill_evidence(it: faultd_proto::v1::DiskFillEvidence) {
    let _: u64 = it.filled_bytes;
    let _: u64 = it.filled_inodes;
    let _: u64 = it.available_bytes;
    let _: f64 = it.used_percent;
    let _: u64 = it.available_inodes;
    let _: bool = it.complete;
    let _: String = it.file;
}
fn v1_disk_burn_evidence(it: faultd_proto::v1::DiskBurnEvidence) {
    let _: u32 = it.worker_pid;
    let _: u64 = it.read_bytes;
    let _: u64 = it.written_bytes;
}
fn v1_throttle_evidence(it: faultd_proto::v1::ThrottleEvidence) {
    let _: Vec<faultd_proto::v1::throttle_evidence::Setting> = it.settings;
    let _: f64 = it.throttled_seconds;
}
fn v1_pause_evidence(it: faultd_proto::v1::PauseEvidence) {
    let _: u32 = it.frozen_processes;
}
fn v1_pid_exhaust_evidence(it: faultd_proto::v1::PidExhaustEvidence) {
    let _: u32 = it.worker_pid;
    let _: u64 = it.current;
    let _: u64 = it.limit;
}
fn v1_port_hold_evidence(it: faultd_proto::v1::PortHoldEvidence) {
    let _: u32 = it.worker_pid;
    let _: u32 = it.sockets;
}
fn v1_process_evidence(it: faultd_proto::v1::ProcessEvidence) {
    let _: Vec<faultd_proto::v1::process_evidence::Process> = it.processes;
}
fn v1_kill_evidence(it: faultd_proto::v1::KillEvidence) {
    let _: Vec<faultd_proto::v1::kill_evidence::Exit> = it.exits;
    let _: String = it.sandbox_id;
}
fn v1_fault(it: faultd_proto::v1::Fault) {
    let _: Option<faultd_proto::v1::fault::Kind> = it.kind;
}
fn v1_cpu_fault(it: faultd_proto::v1::CpuFault) {
    let _: String = it.cpus;
    let _: Option<prost_types::Duration> = it.ramp;
    let _: Option<faultd_proto::v1::cpu_fault::Level> = it.level;
}
fn v1_memory_fault(it: faultd_proto::v1::MemoryFault) {
    let _: i32 = it.mode;
    let _: u64 = it.rate_bytes_per_second;
    let _: bool = it.allow_oom;
    let _: Option<faultd_proto::v1::memory_fault::Level> = it.level;
}
fn v1_disk_fill_fault(it: faultd_proto::v1::DiskFillFault) {
    let _: String = it.path;
    let _: bool = it.allow_eviction;
    let _: Option<faultd_proto::v1::disk_fill_fault::Level> = it.level;
}
fn v1_disk_burn_fault(it: faultd_proto::v1::DiskBurnFault) {
    let _: String = it.path;
    let _: bool = it.read;
    let _: bool = it.write;
    let _: u64 = it.block_bytes;
}
fn v1_throttle_fault(it: faultd_proto::v1::ThrottleFault) {
    let _: f64 = it.cores;
    let _: String = it.path;
    let _: u64 = it.read_bytes_per_second;
    let _: u64 = it.write_bytes_per_second;
    let _: u32 = it.read_iops;
    let _: u32 = it.write_iops;
}
fn v1_pause_fault(it: faultd_proto::v1::PauseFault) {}
fn v1_pid_exhaust_fault(it: faultd_proto::v1::PidExhaustFault) {
    let _: u32 = it.count;
}
fn v1_process_selector(it: faultd_proto::v1::ProcessSelector) {
    let _: Vec<String> = it.names;
    let _: Vec<String> = it.command_lines;
    let _: Vec<u32> = it.process_ids;
    let _: Vec<String> = it.listening_ports;
    let _: Vec<String> = it.exclusions;
    let _: u32 = it.count;
}
fn v1_process_kill_fault(it: faultd_proto::v1::ProcessKillFault) {
    let _: Option<faultd_proto::v1::ProcessSelector> = it.processes;
    let _: String = it.signal;
}
fn v1_process_stop_fault(it: faultd_proto::v1::ProcessStopFault) {
    let _: Option<faultd_proto::v1::ProcessSelector> = it.processes;
}
fn v1_container_kill_fault(it: faultd_proto::v1::ContainerKillFault) {
    let _: Option<prost_types::Duration> = it.grace;
}
fn v1_pod_kill_fault(it: faultd_proto::v1::PodKillFault) {
    let _: Option<prost_types::Duration> = it.grace;
}
fn v1_memory_mode(it: faultd_proto::v1::MemoryMode) {
    match it {
        faultd_proto::v1::MemoryMode::Unspecified => {}
        faultd_proto::v1::MemoryMode::Anonymous => {}
        faultd_proto::v1::MemoryMode::Cache => {}
        _ => {}
    }
}
fn v1_target(it: faultd_proto::v1::Target) {
    let _: String = it.container;
    let _: bool = it.confined;
    let _: Option<faultd_proto::v1::target::Kind> = it.kind;
}
fn v1_resolved_target(it: faultd_proto::v1::ResolvedTarget) {
    let _: String = it.namespace;
    let _: String = it.pod;
    let _: String = it.pod_uid;
    let _: String = it.sandbox_id;
    let _: String = it.container;
    let _: String = it.container_id;
    let _: u32 = it.pid;
    let _: bool = it.node;
}
fn v1_pod(it: faultd_proto::v1::Pod) {
    let _: String = it.namespace;
    let _: String = it.name;
    let _: String = it.uid;
    let _: String = it.sandbox_id;
    let _: Vec<faultd_proto::v1::Container> = it.containers;
    let _: bool = it.protected;
}
fn v1_container(it: faultd_proto::v1::Container) {
    let _: String = it.id;
    let _: String = it.name;
    let _: std::collections::BTreeMap<String, String> = it.labels;
}
fn v1_event(it: faultd_proto::v1::Event) {
    let _: Option<prost_types::Timestamp> = it.time;
    let _: i32 = it.state;
    let _: String = it.message;
    let _: String = it.caller;
}
fn v1_experiment(it: faultd_proto::v1::Experiment) {
    let _: String = it.uid;
    let _: i32 = it.state;
    let _: i32 = it.outcome;
    let _: i32 = it.acted;
    let _: Option<faultd_proto::v1::Target> = it.target;
    let _: Option<faultd_proto::v1::Fault> = it.fault;
    let _: Option<prost_types::Duration> = it.duration;
    let _: Option<faultd_proto::v1::ResolvedTarget> = it.resolved_target;
    let _: Option<faultd_proto::v1::Evidence> = it.evidence;
    let _: String = it.cause;
    let _: String = it.error;
    let _: Vec<String> = it.notes;
    let _: Option<prost_types::Timestamp> = it.create_time;
    let _: Option<prost_types::Timestamp> = it.deadline;
    let _: Option<prost_types::Timestamp> = it.end_time;
    let _: Option<prost_types::Duration> = it.lease;
    let _: Option<prost_types::Timestamp> = it.lease_expire_time;
    let _: bool = it.follow;
    let _: std::collections::BTreeMap<String, String> = it.labels;
    let _: String = it.caller;
    let _: Vec<faultd_proto::v1::Event> = it.events;
    let _: bool = it.pruned;
}
fn v1_state(it: faultd_proto::v1::State) {
    match it {
        faultd_proto::v1::State::Unspecified => {}
        faultd_proto::v1::State::Injecting => {}
        faultd_proto::v1::State::Active => {}
        faultd_proto::v1::State::Recovering => {}
        faultd_proto::v1::State::Ended => {}
        _ => {}
    }
}
fn v1_outcome(it: faultd_proto::v1::Outcome) {
    match it {
        faultd_proto::v1::Outcome::Unspecified => {}
        faultd_proto::v1::Outcome::Completed => {}
        faultd_proto::v1::Outcome::Expired => {}
        faultd_proto::v1::Outcome::Recovered => {}
        faultd_proto::v1::Outcome::Halted => {}
        faultd_proto::v1::Outcome::LeaseLost => {}
        faultd_proto::v1::Outcome::Orphaned => {}
        faultd_proto::v1::Outcome::TargetGone => {}
        faultd_proto::v1::Outcome::Disturbed => {}
        faultd_proto::v1::Outcome::Interrupted => {}
        faultd_proto::v1::Outcome::Cancelled => {}
        faultd_proto::v1::Outcome::Failed => {}
        _ => {}
    }
}
fn v1_acted(it: faultd_proto::v1::Acted) {
    match it {
        faultd_proto::v1::Acted::Unspecified => {}
        faultd_proto::v1::Acted::Yes => {}
        faultd_proto::v1::Acted::No => {}
        faultd_proto::v1::Acted::Unknown => {}
        _ => {}
    }
}
fn v1_inject_request(it: faultd_proto::v1::InjectRequest) {
    let _: String = it.uid;
    let _: Option<faultd_proto::v1::Target> = it.target;
    let _: Option<faultd_proto::v1::Fault> = it.fault;
    let _: Option<prost_types::Duration> = it.duration;
    let _: Option<prost_types::Timestamp> = it.start_by;
    let _: Option<prost_types::Duration> = it.lease;
    let _: bool = it.follow;
    let _: std::collections::BTreeMap<String, String> = it.labels;
    let _: bool = it.dry_run;
}
fn v1_inject_response(it: faultd_proto::v1::InjectResponse) {
    let _: Option<faultd_proto::v1::Experiment> = it.experiment;
    let _: bool = it.already_known;
}
fn v1_recover_request(it: faultd_proto::v1::RecoverRequest) {
    let _: String = it.uid;
    let _: bool = it.allow_missing;
}
fn v1_recover_response(it: faultd_proto::v1::RecoverResponse) {
    let _: Option<faultd_proto::v1::Experiment> = it.experiment;
}
fn v1_get_experiment_request(it: faultd_proto::v1::GetExperimentRequest) {
    let _: String = it.uid;
}
fn v1_get_experiment_response(it: faultd_proto::v1::GetExperimentResponse) {
    let _: Option<faultd_proto::v1::Experiment> = it.experiment;
}
fn v1_experiment_filter(it: faultd_proto::v1::ExperimentFilter) {
    let _: Vec<String> = it.uids;
    let _: Vec<i32> = it.states;
    let _: Vec<String> = it.faults;
    let _: String = it.pod;
    let _: std::collections::BTreeMap<String, String> = it.labels;
}
fn v1_list_experiments_request(it: faultd_proto::v1::ListExperimentsRequest) {
    let _: Option<faultd_proto::v1::ExperimentFilter> = it.filter;
    let _: u32 = it.page_size;
    let _: String = it.page_token;
}
fn v1_list_experiments_response(it: faultd_proto::v1::ListExperimentsResponse) {
    let _: Vec<faultd_proto::v1::Experiment> = it.experiments;
    let _: String = it.next_page_token;
}
fn v1_watch_experiments_request(it: faultd_proto::v1::WatchExperimentsRequest) {
    let _: Option<faultd_proto::v1::ExperimentFilter> = it.filter;
}
fn v1_watch_experiments_response(it: faultd_proto::v1::WatchExperimentsResponse) {
    let _: Option<faultd_proto::v1::Experiment> = it.experiment;
    let _: u64 = it.missed;
}
fn v1_renew_lease_request(it: faultd_proto::v1::RenewLeaseRequest) {
    let _: String = it.uid;
}
fn v1_renew_lease_response(it: faultd_proto::v1::RenewLeaseResponse) {
    let _: Option<faultd_proto::v1::Experiment> = it.experiment;
}
fn v1_halt_request(it: faultd_proto::v1::HaltRequest) {
    let _: String = it.reason;
}
fn v1_halt_response(it: faultd_proto::v1::HaltResponse) {
    let _: Vec<faultd_proto::v1::Experiment> = it.experiments;
}
fn v1_resume_request(it: faultd_proto::v1::ResumeRequest) {}
fn v1_resume_response(it: faultd_proto::v1::ResumeResponse) {
    let _: bool = it.was_halted;
}
fn v1_list_targets_request(it: faultd_proto::v1::ListTargetsRequest) {}
fn v1_list_targets_response(it: faultd_proto::v1::ListTargetsResponse) {
    let _: Vec<faultd_proto::v1::Pod> = it.pods;
    let _: Vec<faultd_proto::v1::Container> = it.containers;
}
fn v1_verify_request(it: faultd_proto::v1::VerifyRequest) {}
fn v1_leftover(it: faultd_proto::v1::Leftover) {
    let _: String = it.kind;
    let _: String = it.description;
}
fn v1_verify_response(it: faultd_proto::v1::VerifyResponse) {
    let _: bool = it.clean;
    let _: Vec<faultd_proto::v1::Leftover> = it.leftovers;
    let _: Vec<String> = it.unscanned;
    let _: Vec<String> = it.live_uids;
}
fn v1_check_request(it: faultd_proto::v1::CheckRequest) {
    let _: bool = it.skip_probes;
}
fn v1_fault_support(it: faultd_proto::v1::FaultSupport) {
    let _: String = it.fault;
    let _: bool = it.available;
    let _: String = it.reason;
}
fn v1_check_response(it: faultd_proto::v1::CheckResponse) {
    let _: Vec<faultd_proto::v1::FaultSupport> = it.faults;
    let _: String = it.version;
    let _: String = it.kernel;
    let _: String = it.cgroup;
    let _: String = it.runtime;
    let _: bool = it.halted;
    let _: String = it.halt_reason;
    let _: Option<prost_types::Duration> = it.max_duration;
    let _: bool = it.node_faults_allowed;
    let _: u32 = it.live_experiments;
}
