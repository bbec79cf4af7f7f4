//! What `faultd_operator` exported in 0.1.0.

use crate::same;

fn controller_command(it: faultd_operator::controller::Command) {
    match it {
        faultd_operator::controller::Command::Run(first) => {
            _ = same::<Box<faultd_operator::controller::Settings>>(first)
        }
        faultd_operator::controller::Command::Crds => {}
    }
}
fn controller_command_traits(
    it: faultd_operator::controller::Command,
) -> impl Send + Sync + clap::Parser {
    it
}
fn controller_settings_traits(
    it: faultd_operator::controller::Settings,
) -> impl Send + Sync + clap::Args {
    it
}
fn controller_main() -> std::process::ExitCode {
    faultd_operator::controller::main()
}
fn crd_definitions() -> [serde_json::Value; 4] {
    faultd_operator::crd::definitions()
}
fn plugin_convert_converted(
    it: faultd_operator::plugin::convert::Converted,
) -> faultd_operator::plugin::convert::Converted {
    faultd_operator::plugin::convert::Converted {
        resources: same::<Vec<serde_json::Value>>(it.resources),
        errors: same::<Vec<String>>(it.errors),
        warnings: same::<Vec<String>>(it.warnings),
    }
}
fn plugin_convert_converted_traits(
    it: faultd_operator::plugin::convert::Converted,
) -> impl Send + Sync + std::fmt::Debug + Default {
    it
}
fn plugin_convert_convert(
    resource: serde_json::Value,
    default_duration: std::time::Duration,
) -> faultd_operator::plugin::convert::Converted {
    faultd_operator::plugin::convert::convert(resource, default_duration)
}
fn plugin_convert_run(
    paths: &[std::path::PathBuf],
    default_duration: std::time::Duration,
    format: faultd_proto::output::Format,
) -> anyhow::Result<bool> {
    faultd_operator::plugin::convert::run(paths, default_duration, format)
}
fn plugin_args_traits(
    it: faultd_operator::plugin::Args,
) -> impl Send + Sync + clap::Parser + clap::Args {
    it
}
fn plugin_main() -> std::process::ExitCode {
    faultd_operator::plugin::main()
}
const _: usize = faultd_operator::resources::check::MAX_CHECKS;
fn resources_check_check(
    it: faultd_operator::resources::check::Check,
) -> faultd_operator::resources::check::Check {
    faultd_operator::resources::check::Check {
        name: same::<String>(it.name),
        http: same::<Option<faultd_operator::resources::check::Http>>(it.http),
        prometheus: same::<Option<faultd_operator::resources::check::Prometheus>>(it.prometheus),
        interval: same::<Option<faultd_operator::resources::Span>>(it.interval),
        timeout: same::<Option<faultd_operator::resources::Span>>(it.timeout),
        failure_threshold: same::<Option<u32>>(it.failure_threshold),
    }
}
fn resources_check_check_url(
    this: &faultd_operator::resources::check::Check,
) -> Result<reqwest::Url, faultd_proto::Invalid> {
    faultd_operator::resources::check::Check::url(this)
}
fn resources_check_check_validate(
    this: &faultd_operator::resources::check::Check,
) -> Result<(), faultd_proto::Invalid> {
    faultd_operator::resources::check::Check::validate(this)
}
fn resources_check_check_timeout(
    this: &faultd_operator::resources::check::Check,
) -> std::time::Duration {
    faultd_operator::resources::check::Check::timeout(this)
}
fn resources_check_check_is_due(
    this: &faultd_operator::resources::check::Check,
    last: Option<&faultd_operator::resources::check::Reading>,
    now: jiff::Timestamp,
) -> bool {
    faultd_operator::resources::check::Check::is_due(this, last, now)
}
fn resources_check_check_is_breached(
    this: &faultd_operator::resources::check::Check,
    reading: &faultd_operator::resources::check::Reading,
) -> bool {
    faultd_operator::resources::check::Check::is_breached(this, reading)
}
fn resources_check_check_traits(
    it: faultd_operator::resources::check::Check,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_check_http(
    it: faultd_operator::resources::check::Http,
) -> faultd_operator::resources::check::Http {
    faultd_operator::resources::check::Http {
        url: same::<String>(it.url),
        method: same::<Option<String>>(it.method),
        headers: same::<std::collections::BTreeMap<String, String>>(it.headers),
        body: same::<String>(it.body),
        status: same::<Option<serde_json::Value>>(it.status),
    }
}
fn resources_check_http_accepted(
    this: &faultd_operator::resources::check::Http,
) -> Result<std::ops::RangeInclusive<u16>, faultd_proto::Invalid> {
    faultd_operator::resources::check::Http::accepted(this)
}
fn resources_check_http_method(
    this: &faultd_operator::resources::check::Http,
) -> Result<reqwest::Method, faultd_proto::Invalid> {
    faultd_operator::resources::check::Http::method(this)
}
fn resources_check_http_traits(
    it: faultd_operator::resources::check::Http,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_check_prometheus(
    it: faultd_operator::resources::check::Prometheus,
) -> faultd_operator::resources::check::Prometheus {
    faultd_operator::resources::check::Prometheus {
        url: same::<String>(it.url),
        query: same::<String>(it.query),
        min: same::<Option<f64>>(it.min),
        max: same::<Option<f64>>(it.max),
    }
}
fn resources_check_prometheus_traits(
    it: faultd_operator::resources::check::Prometheus,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_check_reading(
    it: faultd_operator::resources::check::Reading,
) -> faultd_operator::resources::check::Reading {
    faultd_operator::resources::check::Reading {
        name: same::<String>(it.name),
        time: same::<jiff::Timestamp>(it.time),
        reading: same::<String>(it.reading),
        failures: same::<u32>(it.failures),
    }
}
fn resources_check_reading_traits(
    it: faultd_operator::resources::check::Reading,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_check_validate_all(
    checks: &[faultd_operator::resources::check::Check],
) -> Result<(), faultd_proto::Invalid> {
    faultd_operator::resources::check::validate_all(checks)
}
fn resources_contents_experiments_in(
    kind: &str,
    spec: &serde_json::Value,
) -> Result<Vec<(String, faultd_operator::resources::experiment::Experiment)>, faultd_proto::Invalid>
{
    faultd_operator::resources::contents::experiments_in(kind, spec)
}
const _: &str = faultd_operator::resources::control::NAME;
fn resources_control_spec(
    it: faultd_operator::resources::control::Spec,
) -> faultd_operator::resources::control::Spec {
    faultd_operator::resources::control::Spec {
        halted: same::<Option<bool>>(it.halted),
        reason: same::<String>(it.reason),
        verify: same::<String>(it.verify),
    }
}
fn resources_control_spec_traits(
    it: faultd_operator::resources::control::Spec,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_control_status(
    it: faultd_operator::resources::control::Status,
) -> faultd_operator::resources::control::Status {
    faultd_operator::resources::control::Status {
        observed_generation: same::<i64>(it.observed_generation),
        stopping: same::<Vec<String>>(it.stopping),
        agents: same::<usize>(it.agents),
        unconfirmed: same::<Vec<String>>(it.unconfirmed),
        verified: same::<String>(it.verified),
        nodes: same::<Vec<faultd_operator::resources::control::Verdict>>(it.nodes),
    }
}
fn resources_control_status_traits(
    it: faultd_operator::resources::control::Status,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_control_verdict(
    it: faultd_operator::resources::control::Verdict,
) -> faultd_operator::resources::control::Verdict {
    faultd_operator::resources::control::Verdict {
        node: same::<String>(it.node),
        state: same::<String>(it.state),
        detail: same::<String>(it.detail),
    }
}
fn resources_control_verdict_traits(
    it: faultd_operator::resources::control::Verdict,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
const _: usize = faultd_operator::resources::experiment::MAX_VICTIMS;
fn resources_experiment_mode(it: faultd_operator::resources::experiment::Mode) {
    match it {
        faultd_operator::resources::experiment::Mode::One => {}
        faultd_operator::resources::experiment::Mode::All => {}
        faultd_operator::resources::experiment::Mode::Count => {}
        faultd_operator::resources::experiment::Mode::Percent => {}
        faultd_operator::resources::experiment::Mode::UpToPercent => {}
    }
}
fn resources_experiment_mode_traits(
    it: faultd_operator::resources::experiment::Mode,
) -> impl Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + serde::de::DeserializeOwned
{
    it
}
fn resources_experiment_spec(
    it: faultd_operator::resources::experiment::Spec,
) -> faultd_operator::resources::experiment::Spec {
    faultd_operator::resources::experiment::Spec {
        selector: same::<faultd_operator::resources::selector::Selector>(it.selector),
        mode: same::<faultd_operator::resources::experiment::Mode>(it.mode),
        count: same::<Option<usize>>(it.count),
        percent: same::<Option<usize>>(it.percent),
        max_victims: same::<Option<usize>>(it.max_victims),
        include_new_pods: same::<bool>(it.include_new_pods),
        container: same::<String>(it.container),
        follow: same::<bool>(it.follow),
        fault: same::<serde_json::Value>(it.fault),
        peers: same::<Option<Vec<faultd_operator::resources::experiment::Peer>>>(it.peers),
        duration: same::<Option<faultd_operator::resources::Span>>(it.duration),
        start_by: same::<Option<jiff::Timestamp>>(it.start_by),
        checks: same::<Vec<faultd_operator::resources::check::Check>>(it.checks),
        exclusion_group: same::<Option<String>>(it.exclusion_group),
    }
}
fn resources_experiment_spec_traits(
    it: faultd_operator::resources::experiment::Spec,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_experiment_peer(
    it: faultd_operator::resources::experiment::Peer,
) -> faultd_operator::resources::experiment::Peer {
    faultd_operator::resources::experiment::Peer {
        pods: same::<Option<faultd_operator::resources::selector::Pods>>(it.pods),
        count: same::<Option<usize>>(it.count),
        percent: same::<Option<usize>>(it.percent),
        service: same::<Option<String>>(it.service),
        host: same::<Option<String>>(it.host),
    }
}
fn resources_experiment_peer_traits(
    it: faultd_operator::resources::experiment::Peer,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_experiment_pod_delete(
    it: faultd_operator::resources::experiment::PodDelete,
) -> faultd_operator::resources::experiment::PodDelete {
    faultd_operator::resources::experiment::PodDelete {
        grace: same::<Option<faultd_operator::resources::Span>>(it.grace),
    }
}
fn resources_experiment_pod_delete_traits(
    it: faultd_operator::resources::experiment::PodDelete,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_experiment_pod_failure(
    it: faultd_operator::resources::experiment::PodFailure,
) -> faultd_operator::resources::experiment::PodFailure {
    faultd_operator::resources::experiment::PodFailure {}
}
fn resources_experiment_pod_failure_traits(
    it: faultd_operator::resources::experiment::PodFailure,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_experiment_action(it: faultd_operator::resources::experiment::Action) {
    match it {
        faultd_operator::resources::experiment::Action::Agent(first) => {
            _ = same::<faultd_proto::v1::Fault>(first)
        }
        faultd_operator::resources::experiment::Action::PodDelete(first) => {
            _ = same::<Option<std::time::Duration>>(first)
        }
        faultd_operator::resources::experiment::Action::PodFailure => {}
    }
}
fn resources_experiment_action_name(
    this: &faultd_operator::resources::experiment::Action,
) -> &'static str {
    faultd_operator::resources::experiment::Action::name(this)
}
fn resources_experiment_action_on_agent(
    this: &faultd_operator::resources::experiment::Action,
    peers: &[String],
) -> Option<faultd_proto::v1::Fault> {
    faultd_operator::resources::experiment::Action::on_agent(this, peers)
}
fn resources_experiment_action_is_one_shot(
    this: &faultd_operator::resources::experiment::Action,
) -> bool {
    faultd_operator::resources::experiment::Action::is_one_shot(this)
}
fn resources_experiment_action_needs_container(
    this: &faultd_operator::resources::experiment::Action,
) -> bool {
    faultd_operator::resources::experiment::Action::needs_container(this)
}
fn resources_experiment_action_grace(
    this: &faultd_operator::resources::experiment::Action,
) -> std::time::Duration {
    faultd_operator::resources::experiment::Action::grace(this)
}
fn resources_experiment_action_traits(
    it: faultd_operator::resources::experiment::Action,
) -> impl Send + Sync + std::fmt::Debug + Clone {
    it
}
fn resources_experiment_experiment(
    it: faultd_operator::resources::experiment::Experiment,
) -> faultd_operator::resources::experiment::Experiment {
    faultd_operator::resources::experiment::Experiment {
        spec: same::<faultd_operator::resources::experiment::Spec>(it.spec),
        action: same::<faultd_operator::resources::experiment::Action>(it.action),
    }
}
fn resources_experiment_experiment_parse(
    spec: &serde_json::Value,
) -> Result<faultd_operator::resources::experiment::Experiment, faultd_proto::Invalid> {
    faultd_operator::resources::experiment::Experiment::parse(spec)
}
fn resources_experiment_experiment_duration(
    this: &faultd_operator::resources::experiment::Experiment,
) -> std::time::Duration {
    faultd_operator::resources::experiment::Experiment::duration(this)
}
fn resources_experiment_experiment_traits(
    it: faultd_operator::resources::experiment::Experiment,
) -> impl Send + Sync + std::fmt::Debug + Clone {
    it
}
fn resources_experiment_victim_state(it: faultd_operator::resources::experiment::VictimState) {
    match it {
        faultd_operator::resources::experiment::VictimState::Chosen => {}
        faultd_operator::resources::experiment::VictimState::Active => {}
        faultd_operator::resources::experiment::VictimState::Ended => {}
    }
}
fn resources_experiment_victim_state_traits(
    it: faultd_operator::resources::experiment::VictimState,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Copy
+ Default
+ PartialEq
+ Eq
+ Ord
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_experiment_status(
    it: faultd_operator::resources::experiment::Status,
) -> faultd_operator::resources::experiment::Status {
    faultd_operator::resources::experiment::Status {
        progress: same::<faultd_operator::resources::Progress>(it.progress),
        fault: same::<String>(it.fault),
        deadline: same::<Option<jiff::Timestamp>>(it.deadline),
        zones: same::<Vec<String>>(it.zones),
        peers: same::<Vec<String>>(it.peers),
        victim_count: same::<usize>(it.victim_count),
        outcomes: same::<std::collections::BTreeMap<String, usize>>(it.outcomes),
        victims: same::<Vec<faultd_operator::resources::experiment::Victim>>(it.victims),
    }
}
fn resources_experiment_status_traits(
    it: faultd_operator::resources::experiment::Status,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_experiment_victim(
    it: faultd_operator::resources::experiment::Victim,
) -> faultd_operator::resources::experiment::Victim {
    faultd_operator::resources::experiment::Victim {
        uid: same::<String>(it.uid),
        name: same::<String>(it.name),
        node: same::<String>(it.node),
        container: same::<String>(it.container),
        joined: same::<Option<jiff::Timestamp>>(it.joined),
        state: same::<faultd_operator::resources::experiment::VictimState>(it.state),
        outcome: same::<String>(it.outcome),
        acted: same::<bool>(it.acted),
        may_have_acted: same::<bool>(it.may_have_acted),
        no_packets: same::<bool>(it.no_packets),
        evidence: same::<String>(it.evidence),
    }
}
fn resources_experiment_victim_traits(
    it: faultd_operator::resources::experiment::Victim,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
const _: usize = faultd_operator::resources::schedule::MAX_HISTORY;
fn resources_schedule_concurrency(it: faultd_operator::resources::schedule::Concurrency) {
    match it {
        faultd_operator::resources::schedule::Concurrency::Forbid => {}
        faultd_operator::resources::schedule::Concurrency::Allow => {}
    }
}
fn resources_schedule_concurrency_traits(
    it: faultd_operator::resources::schedule::Concurrency,
) -> impl Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + serde::de::DeserializeOwned
{
    it
}
fn resources_schedule_spec(
    it: faultd_operator::resources::schedule::Spec,
) -> faultd_operator::resources::schedule::Spec {
    faultd_operator::resources::schedule::Spec {
        schedule: same::<String>(it.schedule),
        time_zone: same::<Option<String>>(it.time_zone),
        concurrency_policy: same::<faultd_operator::resources::schedule::Concurrency>(
            it.concurrency_policy,
        ),
        starting_deadline_seconds: same::<Option<u64>>(it.starting_deadline_seconds),
        suspend: same::<bool>(it.suspend),
        history_limit: same::<Option<usize>>(it.history_limit),
        experiment: same::<Option<serde_json::Value>>(it.experiment),
        workflow: same::<Option<serde_json::Value>>(it.workflow),
    }
}
fn resources_schedule_spec_traits(
    it: faultd_operator::resources::schedule::Spec,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_schedule_status(
    it: faultd_operator::resources::schedule::Status,
) -> faultd_operator::resources::schedule::Status {
    faultd_operator::resources::schedule::Status {
        last_tick: same::<Option<jiff::Timestamp>>(it.last_tick),
        next_tick: same::<Option<jiff::Timestamp>>(it.next_tick),
        runs: same::<Vec<faultd_operator::resources::schedule::Run>>(it.runs),
        conditions: same::<Vec<faultd_operator::resources::Condition>>(it.conditions),
    }
}
fn resources_schedule_status_traits(
    it: faultd_operator::resources::schedule::Status,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_schedule_run(
    it: faultd_operator::resources::schedule::Run,
) -> faultd_operator::resources::schedule::Run {
    faultd_operator::resources::schedule::Run {
        tick: same::<jiff::Timestamp>(it.tick),
        skipped: same::<String>(it.skipped),
        name: same::<String>(it.name),
        uid: same::<String>(it.uid),
        phase: same::<faultd_operator::resources::Phase>(it.phase),
        message: same::<String>(it.message),
        start_time: same::<Option<jiff::Timestamp>>(it.start_time),
        end_time: same::<Option<jiff::Timestamp>>(it.end_time),
        result: same::<faultd_operator::resources::workflow::Summary>(it.result),
    }
}
fn resources_schedule_run_traits(
    it: faultd_operator::resources::schedule::Run,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_schedule_timetable(it: faultd_operator::resources::schedule::Timetable) {
    match it {
        faultd_operator::resources::schedule::Timetable::Cron(first, second) => {
            _ = same::<(Box<croner::Cron>, jiff::tz::TimeZone)>((first, second))
        }
        faultd_operator::resources::schedule::Timetable::Every(first, second) => {
            _ = same::<(std::time::Duration, jiff::Timestamp)>((first, second))
        }
    }
}
fn resources_schedule_timetable_parse(
    text: &str,
    zone: Option<&str>,
    created: jiff::Timestamp,
) -> Result<faultd_operator::resources::schedule::Timetable, faultd_proto::Invalid> {
    faultd_operator::resources::schedule::Timetable::parse(text, zone, created)
}
fn resources_schedule_timetable_next(
    this: &faultd_operator::resources::schedule::Timetable,
    time: jiff::Timestamp,
) -> Option<jiff::Timestamp> {
    faultd_operator::resources::schedule::Timetable::next(this, time)
}
fn resources_schedule_timetable_traits(
    it: faultd_operator::resources::schedule::Timetable,
) -> impl Send + Sync {
    it
}
fn resources_schedule_schedule(
    it: faultd_operator::resources::schedule::Schedule,
) -> faultd_operator::resources::schedule::Schedule {
    faultd_operator::resources::schedule::Schedule {
        spec: same::<faultd_operator::resources::schedule::Spec>(it.spec),
        timetable: same::<faultd_operator::resources::schedule::Timetable>(it.timetable),
    }
}
fn resources_schedule_schedule_parse(
    spec: &serde_json::Value,
    created: jiff::Timestamp,
) -> Result<faultd_operator::resources::schedule::Schedule, faultd_proto::Invalid> {
    faultd_operator::resources::schedule::Schedule::parse(spec, created)
}
fn resources_schedule_schedule_starting_deadline(
    this: &faultd_operator::resources::schedule::Schedule,
) -> std::time::Duration {
    faultd_operator::resources::schedule::Schedule::starting_deadline(this)
}
fn resources_schedule_schedule_traits(
    it: faultd_operator::resources::schedule::Schedule,
) -> impl Send + Sync {
    it
}
fn resources_selector_operator(it: faultd_operator::resources::selector::Operator) {
    match it {
        faultd_operator::resources::selector::Operator::In => {}
        faultd_operator::resources::selector::Operator::NotIn => {}
        faultd_operator::resources::selector::Operator::Exists => {}
        faultd_operator::resources::selector::Operator::DoesNotExist => {}
    }
}
fn resources_selector_operator_traits(
    it: faultd_operator::resources::selector::Operator,
) -> impl Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + serde::de::DeserializeOwned
{
    it
}
fn resources_selector_selector(
    it: faultd_operator::resources::selector::Selector,
) -> faultd_operator::resources::selector::Selector {
    faultd_operator::resources::selector::Selector {
        pods: same::<Option<faultd_operator::resources::selector::Pods>>(it.pods),
        nodes: same::<Option<faultd_operator::resources::selector::Nodes>>(it.nodes),
    }
}
fn resources_selector_selector_validate(
    this: &faultd_operator::resources::selector::Selector,
) -> Result<(), faultd_proto::Invalid> {
    faultd_operator::resources::selector::Selector::validate(this)
}
fn resources_selector_selector_traits(
    it: faultd_operator::resources::selector::Selector,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_selector_pods(
    it: faultd_operator::resources::selector::Pods,
) -> faultd_operator::resources::selector::Pods {
    faultd_operator::resources::selector::Pods {
        namespaces: same::<Option<Vec<String>>>(it.namespaces),
        labels: same::<std::collections::BTreeMap<String, String>>(it.labels),
        expressions: same::<Vec<faultd_operator::resources::selector::Expression>>(it.expressions),
        names: same::<Option<Vec<String>>>(it.names),
        nodes: same::<Option<Vec<String>>>(it.nodes),
        node_labels: same::<std::collections::BTreeMap<String, String>>(it.node_labels),
        zones: same::<Option<Vec<String>>>(it.zones),
    }
}
fn resources_selector_pods_validate(
    this: &faultd_operator::resources::selector::Pods,
) -> Result<(), faultd_proto::Invalid> {
    faultd_operator::resources::selector::Pods::validate(this)
}
fn resources_selector_pods_namespaces<'a>(
    this: &'a faultd_operator::resources::selector::Pods,
    own: &'a str,
) -> std::collections::BTreeSet<&'a str> {
    faultd_operator::resources::selector::Pods::namespaces(this, own)
}
fn resources_selector_pods_traits(
    it: faultd_operator::resources::selector::Pods,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_selector_nodes(
    it: faultd_operator::resources::selector::Nodes,
) -> faultd_operator::resources::selector::Nodes {
    faultd_operator::resources::selector::Nodes {
        labels: same::<std::collections::BTreeMap<String, String>>(it.labels),
        expressions: same::<Vec<faultd_operator::resources::selector::Expression>>(it.expressions),
        names: same::<Option<Vec<String>>>(it.names),
        zones: same::<Option<Vec<String>>>(it.zones),
    }
}
fn resources_selector_nodes_traits(
    it: faultd_operator::resources::selector::Nodes,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_selector_expression(
    it: faultd_operator::resources::selector::Expression,
) -> faultd_operator::resources::selector::Expression {
    faultd_operator::resources::selector::Expression {
        key: same::<String>(it.key),
        operator: same::<faultd_operator::resources::selector::Operator>(it.operator),
        values: same::<Vec<String>>(it.values),
    }
}
fn resources_selector_expression_traits(
    it: faultd_operator::resources::selector::Expression,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
const _: usize = faultd_operator::resources::workflow::MAX_STEPS;
const _: usize = faultd_operator::resources::workflow::MAX_STDOUT;
fn resources_workflow_template_type(it: faultd_operator::resources::workflow::TemplateType) {
    match it {
        faultd_operator::resources::workflow::TemplateType::Serial => {}
        faultd_operator::resources::workflow::TemplateType::Parallel => {}
        faultd_operator::resources::workflow::TemplateType::Pick => {}
        faultd_operator::resources::workflow::TemplateType::Suspend => {}
        faultd_operator::resources::workflow::TemplateType::Experiment => {}
        faultd_operator::resources::workflow::TemplateType::Task => {}
        faultd_operator::resources::workflow::TemplateType::Check => {}
    }
}
fn resources_workflow_template_type_traits(
    it: faultd_operator::resources::workflow::TemplateType,
) -> impl Send + Sync + std::fmt::Debug + Clone + Copy + Default + PartialEq + serde::de::DeserializeOwned
{
    it
}
fn resources_workflow_spec(
    it: faultd_operator::resources::workflow::Spec,
) -> faultd_operator::resources::workflow::Spec {
    faultd_operator::resources::workflow::Spec {
        entry: same::<String>(it.entry),
        templates: same::<Vec<faultd_operator::resources::workflow::Template>>(it.templates),
        finally: same::<Vec<String>>(it.finally),
        checks: same::<Vec<faultd_operator::resources::check::Check>>(it.checks),
        start_by: same::<Option<jiff::Timestamp>>(it.start_by),
        exclusion_group: same::<Option<String>>(it.exclusion_group),
    }
}
fn resources_workflow_spec_parse(
    spec: &serde_json::Value,
) -> Result<faultd_operator::resources::workflow::Spec, faultd_proto::Invalid> {
    faultd_operator::resources::workflow::Spec::parse(spec)
}
fn resources_workflow_spec_template<'a>(
    this: &'a faultd_operator::resources::workflow::Spec,
    name: &str,
) -> Result<&'a faultd_operator::resources::workflow::Template, faultd_proto::Invalid> {
    faultd_operator::resources::workflow::Spec::template(this, name)
}
fn resources_workflow_spec_traits(
    it: faultd_operator::resources::workflow::Spec,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_workflow_template(
    it: faultd_operator::resources::workflow::Template,
) -> faultd_operator::resources::workflow::Template {
    faultd_operator::resources::workflow::Template {
        name: same::<String>(it.name),
        template_type: same::<faultd_operator::resources::workflow::TemplateType>(it.template_type),
        deadline: same::<Option<faultd_operator::resources::Span>>(it.deadline),
        children: same::<Vec<String>>(it.children),
        experiment: same::<Option<serde_json::Value>>(it.experiment),
        task: same::<Option<faultd_operator::resources::workflow::Task>>(it.task),
        conditional_branches: same::<Vec<faultd_operator::resources::workflow::Branch>>(
            it.conditional_branches,
        ),
        check: same::<Option<faultd_operator::resources::check::Check>>(it.check),
        continuous: same::<bool>(it.continuous),
        idempotent: same::<bool>(it.idempotent),
        continue_on_failure: same::<bool>(it.continue_on_failure),
    }
}
fn resources_workflow_template_successors(
    this: &faultd_operator::resources::workflow::Template,
) -> impl Iterator<Item = &String> {
    faultd_operator::resources::workflow::Template::successors(this)
}
fn resources_workflow_template_experiment_spec(
    this: &faultd_operator::resources::workflow::Template,
) -> serde_json::Value {
    faultd_operator::resources::workflow::Template::experiment_spec(this)
}
fn resources_workflow_template_traits(
    it: faultd_operator::resources::workflow::Template,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_workflow_task(
    it: faultd_operator::resources::workflow::Task,
) -> faultd_operator::resources::workflow::Task {
    faultd_operator::resources::workflow::Task {
        container: same::<serde_json::Map<String, serde_json::Value>>(it.container),
        labels: same::<std::collections::BTreeMap<String, String>>(it.labels),
        volumes: same::<Vec<serde_json::Value>>(it.volumes),
        service_account_name: same::<Option<String>>(it.service_account_name),
        security_context: same::<Option<serde_json::Value>>(it.security_context),
        image_pull_secrets: same::<Vec<serde_json::Value>>(it.image_pull_secrets),
    }
}
fn resources_workflow_task_traits(
    it: faultd_operator::resources::workflow::Task,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_workflow_branch(
    it: faultd_operator::resources::workflow::Branch,
) -> faultd_operator::resources::workflow::Branch {
    faultd_operator::resources::workflow::Branch {
        target: same::<String>(it.target),
        expression: same::<String>(it.expression),
    }
}
fn resources_workflow_branch_is_taken(
    this: &faultd_operator::resources::workflow::Branch,
    stdout: &str,
    exit_code: i32,
) -> Result<bool, faultd_proto::Invalid> {
    faultd_operator::resources::workflow::Branch::is_taken(this, stdout, exit_code)
}
fn resources_workflow_branch_traits(
    it: faultd_operator::resources::workflow::Branch,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default + serde::de::DeserializeOwned {
    it
}
fn resources_workflow_status(
    it: faultd_operator::resources::workflow::Status,
) -> faultd_operator::resources::workflow::Status {
    faultd_operator::resources::workflow::Status {
        progress: same::<faultd_operator::resources::Progress>(it.progress),
        steps: same::<Vec<faultd_operator::resources::workflow::Step>>(it.steps),
    }
}
fn resources_workflow_status_traits(
    it: faultd_operator::resources::workflow::Status,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_workflow_step(
    it: faultd_operator::resources::workflow::Step,
) -> faultd_operator::resources::workflow::Step {
    faultd_operator::resources::workflow::Step {
        template: same::<String>(it.template),
        parent: same::<Option<usize>>(it.parent),
        phase: same::<faultd_operator::resources::Phase>(it.phase),
        message: same::<String>(it.message),
        start_time: same::<jiff::Timestamp>(it.start_time),
        end_time: same::<Option<jiff::Timestamp>>(it.end_time),
        stop: same::<Option<faultd_operator::resources::Ending>>(it.stop),
        child: same::<String>(it.child),
        child_uid: same::<String>(it.child_uid),
        vanished: same::<Option<jiff::Timestamp>>(it.vanished),
        earlier: same::<Vec<String>>(it.earlier),
        exit_code: same::<Option<i32>>(it.exit_code),
        stdout: same::<String>(it.stdout),
        truncated: same::<bool>(it.truncated),
        chosen: same::<Option<Vec<String>>>(it.chosen),
        result: same::<faultd_operator::resources::workflow::Summary>(it.result),
    }
}
fn resources_workflow_step_traits(
    it: faultd_operator::resources::workflow::Step,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_workflow_summary(
    it: faultd_operator::resources::workflow::Summary,
) -> faultd_operator::resources::workflow::Summary {
    faultd_operator::resources::workflow::Summary {
        zones: same::<Vec<String>>(it.zones),
        victim_count: same::<usize>(it.victim_count),
        victims: same::<Vec<String>>(it.victims),
        outcomes: same::<std::collections::BTreeMap<String, usize>>(it.outcomes),
        checks: same::<Vec<faultd_operator::resources::check::Reading>>(it.checks),
    }
}
fn resources_workflow_summary_of_experiment(
    status: &faultd_operator::resources::experiment::Status,
) -> faultd_operator::resources::workflow::Summary {
    faultd_operator::resources::workflow::Summary::of_experiment(status)
}
fn resources_workflow_summary_of_workflow(
    status: &faultd_operator::resources::workflow::Status,
) -> faultd_operator::resources::workflow::Summary {
    faultd_operator::resources::workflow::Summary::of_workflow(status)
}
fn resources_workflow_summary_traits(
    it: faultd_operator::resources::workflow::Summary,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
const _: &str = faultd_operator::resources::GATE;
const _: &str = faultd_operator::resources::STOP;
const _: &str = faultd_operator::resources::PARENT_LABEL;
const _: &str = faultd_operator::resources::WORKFLOW_LABEL;
const _: &str = faultd_operator::resources::STEP_LABEL;
const _: &str = faultd_operator::resources::TEMPLATE_LABEL;
fn resources_resource<Status>(it: faultd_operator::resources::Resource<Status>) {
    let _: serde_json::Value = it.spec;
    let _: Status = it.status;
}
fn resources_parse<Spec: serde::de::DeserializeOwned>(
    spec: &serde_json::Value,
) -> Result<Spec, faultd_proto::Invalid> {
    faultd_operator::resources::parse(spec)
}
fn resources_span(it: faultd_operator::resources::Span) -> faultd_operator::resources::Span {
    faultd_operator::resources::Span {
        0: same::<std::time::Duration>(it.0),
    }
}
fn resources_span_traits(
    it: faultd_operator::resources::Span,
) -> impl Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + serde::de::DeserializeOwned {
    it
}
fn resources_after(time: jiff::Timestamp, span: std::time::Duration) -> jiff::Timestamp {
    faultd_operator::resources::after(time, span)
}
fn resources_starting_by(spec: serde_json::Value, limit: jiff::Timestamp) -> serde_json::Value {
    faultd_operator::resources::starting_by(spec, limit)
}
fn resources_now() -> jiff::Timestamp {
    faultd_operator::resources::now()
}
fn resources_clipped(text: &str, bytes: usize) -> String {
    faultd_operator::resources::clipped(text, bytes)
}
fn resources_phase(it: faultd_operator::resources::Phase) {
    match it {
        faultd_operator::resources::Phase::Pending => {}
        faultd_operator::resources::Phase::Running => {}
        faultd_operator::resources::Phase::Recovering => {}
        faultd_operator::resources::Phase::Completed => {}
        faultd_operator::resources::Phase::Failed => {}
        faultd_operator::resources::Phase::Aborted => {}
        faultd_operator::resources::Phase::Halted => {}
    }
}
fn resources_phase_is_final(this: faultd_operator::resources::Phase) -> bool {
    faultd_operator::resources::Phase::is_final(this)
}
fn resources_phase_traits(
    it: faultd_operator::resources::Phase,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Copy
+ Default
+ PartialEq
+ Eq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_ending(it: faultd_operator::resources::Ending) -> faultd_operator::resources::Ending {
    faultd_operator::resources::Ending {
        phase: same::<faultd_operator::resources::Phase>(it.phase),
        message: same::<String>(it.message),
        time: same::<jiff::Timestamp>(it.time),
    }
}
fn resources_ending_new(
    phase: faultd_operator::resources::Phase,
    message: impl AsRef<str>,
    time: jiff::Timestamp,
) -> faultd_operator::resources::Ending {
    faultd_operator::resources::Ending::new(phase, message, time)
}
fn resources_ending_traits(
    it: faultd_operator::resources::Ending,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_condition(
    it: faultd_operator::resources::Condition,
) -> faultd_operator::resources::Condition {
    faultd_operator::resources::Condition {
        r#type: same::<String>(it.r#type),
        status: same::<String>(it.status),
        reason: same::<String>(it.reason),
        message: same::<String>(it.message),
        last_transition_time: same::<jiff::Timestamp>(it.last_transition_time),
    }
}
fn resources_condition_traits(
    it: faultd_operator::resources::Condition,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_progress(
    it: faultd_operator::resources::Progress,
) -> faultd_operator::resources::Progress {
    faultd_operator::resources::Progress {
        phase: same::<faultd_operator::resources::Phase>(it.phase),
        message: same::<String>(it.message),
        start_time: same::<Option<jiff::Timestamp>>(it.start_time),
        end_time: same::<Option<jiff::Timestamp>>(it.end_time),
        ending: same::<Option<faultd_operator::resources::Ending>>(it.ending),
        checks: same::<Vec<faultd_operator::resources::check::Reading>>(it.checks),
        conditions: same::<Vec<faultd_operator::resources::Condition>>(it.conditions),
    }
}
fn resources_progress_holds(this: &faultd_operator::resources::Progress, name: &str) -> bool {
    faultd_operator::resources::Progress::holds(this, name)
}
fn resources_progress_enter(
    this: &mut faultd_operator::resources::Progress,
    phase: faultd_operator::resources::Phase,
    message: &str,
    now: jiff::Timestamp,
) {
    faultd_operator::resources::Progress::enter(this, phase, message, now);
}
fn resources_progress_finish(
    this: &mut faultd_operator::resources::Progress,
    ending: faultd_operator::resources::Ending,
    now: jiff::Timestamp,
) {
    faultd_operator::resources::Progress::finish(this, ending, now);
}
fn resources_progress_traits(
    it: faultd_operator::resources::Progress,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Default
+ PartialEq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn resources_set_condition(
    conditions: &mut Vec<faultd_operator::resources::Condition>,
    name: &str,
    holds: bool,
    reason: &str,
    message: &str,
    now: jiff::Timestamp,
) {
    faultd_operator::resources::set_condition(conditions, name, holds, reason, message, now);
}
fn resources_check_label(what: &str, name: &str) -> Result<(), faultd_proto::Invalid> {
    faultd_operator::resources::check_label(what, name)
}
