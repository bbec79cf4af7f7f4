//! What `faultd_primitives` exported in 0.1.0.

use crate::same;

fn clock_since_boot() -> std::time::Duration {
    faultd_primitives::clock::since_boot()
}
fn clock_boot_id() -> faultd_primitives::Result<String> {
    faultd_primitives::clock::boot_id()
}
fn failpoint_step(name: &str, uid: &str) -> faultd_primitives::Result<()> {
    faultd_primitives::failpoint::step(name, uid)
}
fn linux_cgroup_layout_name() -> faultd_primitives::Result<&'static str> {
    faultd_primitives::linux::cgroup::layout_name()
}
fn linux_cgroup_cgroup_root() -> faultd_primitives::Result<faultd_primitives::linux::cgroup::Cgroup>
{
    faultd_primitives::linux::cgroup::Cgroup::root()
}
fn linux_cgroup_cgroup_refuge()
-> faultd_primitives::Result<faultd_primitives::linux::cgroup::Cgroup> {
    faultd_primitives::linux::cgroup::Cgroup::refuge()
}
fn linux_cgroup_cgroup_adopt(
    this: &faultd_primitives::linux::cgroup::Cgroup,
    pid: u32,
) -> faultd_primitives::Result<()> {
    faultd_primitives::linux::cgroup::Cgroup::adopt(this, pid)
}
fn linux_cgroup_cgroup_traits(
    it: faultd_primitives::linux::cgroup::Cgroup,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ PartialEq
+ Eq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn linux_privileges_check() -> faultd_primitives::Result<()> {
    faultd_primitives::linux::privileges::check()
}
const _: &str = faultd_primitives::linux::process::OUR_NAME;
const _: &str = faultd_primitives::linux::process::WORKER_ROLE;
fn linux_process_process(
    it: faultd_primitives::linux::process::Process,
) -> faultd_primitives::linux::process::Process {
    faultd_primitives::linux::process::Process {
        pid: same::<u32>(it.pid),
        start_time: same::<u64>(it.start_time),
    }
}
fn linux_process_process_find(
    pid: u32,
) -> faultd_primitives::Result<Option<faultd_primitives::linux::process::Process>> {
    faultd_primitives::linux::process::Process::find(pid)
}
fn linux_process_process_is_alive(
    this: &faultd_primitives::linux::process::Process,
) -> faultd_primitives::Result<bool> {
    faultd_primitives::linux::process::Process::is_alive(this)
}
fn linux_process_process_kill(
    this: &faultd_primitives::linux::process::Process,
    patience: std::time::Duration,
) -> faultd_primitives::Result<()> {
    faultd_primitives::linux::process::Process::kill(this, patience)
}
fn linux_process_process_traits(
    it: faultd_primitives::linux::process::Process,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Copy
+ PartialEq
+ Eq
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn linux_process_all_pids() -> faultd_primitives::Result<Vec<u32>> {
    faultd_primitives::linux::process::all_pids()
}
fn linux_process_arguments(pid: u32) -> Vec<String> {
    faultd_primitives::linux::process::arguments(pid)
}
fn linux_process_helpers(
    role: &str,
) -> faultd_primitives::Result<Vec<(faultd_primitives::linux::process::Process, String)>> {
    faultd_primitives::linux::process::helpers(role)
}
fn worker_main() -> faultd_primitives::Result<()> {
    faultd_primitives::worker::main()
}
const _: &str = faultd_primitives::worker::ROLE;
fn error(it: faultd_primitives::Error) -> faultd_primitives::Error {
    faultd_primitives::Error {
        kind: same::<faultd_primitives::ErrorKind>(it.kind),
        message: same::<String>(it.message),
        nothing_done: same::<bool>(it.nothing_done),
    }
}
fn error_new(
    kind: faultd_primitives::ErrorKind,
    message: impl Into<String>,
) -> faultd_primitives::Error {
    faultd_primitives::Error::new(kind, message)
}
fn error_traits(
    it: faultd_primitives::Error,
) -> impl Send + Sync + std::fmt::Debug + Clone + std::error::Error + std::fmt::Display {
    it
}
fn error_kind(it: faultd_primitives::ErrorKind) {
    match it {
        faultd_primitives::ErrorKind::Invalid => {}
        faultd_primitives::ErrorKind::NotFound => {}
        faultd_primitives::ErrorKind::Forbidden => {}
        faultd_primitives::ErrorKind::Refused => {}
        faultd_primitives::ErrorKind::Conflict => {}
        faultd_primitives::ErrorKind::Unsupported => {}
        faultd_primitives::ErrorKind::Unavailable => {}
        faultd_primitives::ErrorKind::System => {}
    }
}
fn error_kind_traits(
    it: faultd_primitives::ErrorKind,
) -> impl Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {
    it
}
use faultd_primitives::Result as _;
fn node_leftovers(
    this: &faultd_primitives::Node,
    live_uids: &[String],
) -> faultd_proto::v1::VerifyResponse {
    faultd_primitives::Node::leftovers(this, live_uids)
}
fn node_sweep(this: &faultd_primitives::Node) -> faultd_proto::v1::VerifyResponse {
    faultd_primitives::Node::sweep(this)
}
fn node_new(
    settings: faultd_primitives::NodeSettings,
) -> faultd_primitives::Result<faultd_primitives::Node> {
    faultd_primitives::Node::new(settings)
}
fn node_boot_id(this: &faultd_primitives::Node) -> &str {
    faultd_primitives::Node::boot_id(this)
}
async fn node_index_pods(this: &faultd_primitives::Node) -> faultd_primitives::Result<()> {
    faultd_primitives::Node::index_pods(this).await
}
async fn node_resolve(
    this: &faultd_primitives::Node,
    target: &faultd_proto::v1::Target,
    fault: &faultd_proto::v1::Fault,
) -> faultd_primitives::Result<faultd_primitives::Target> {
    faultd_primitives::Node::resolve(this, target, fault).await
}
fn node_resource(
    this: &faultd_primitives::Node,
    target: &faultd_primitives::Target,
    fault: &faultd_proto::v1::Fault,
) -> faultd_primitives::Result<String> {
    faultd_primitives::Node::resource(this, target, fault)
}
fn node_plan(
    this: &faultd_primitives::Node,
    uid: &str,
    target: &faultd_primitives::Target,
    fault: &faultd_proto::v1::Fault,
    neighbours: &[faultd_primitives::Neighbour],
) -> faultd_primitives::Result<(faultd_primitives::Plan, Vec<String>)> {
    faultd_primitives::Node::plan(this, uid, target, fault, neighbours)
}
async fn node_targets(
    this: &faultd_primitives::Node,
) -> faultd_primitives::Result<faultd_proto::v1::ListTargetsResponse> {
    faultd_primitives::Node::targets(this).await
}
async fn node_check(
    this: &faultd_primitives::Node,
) -> faultd_primitives::Result<faultd_proto::v1::CheckResponse> {
    faultd_primitives::Node::check(this).await
}
fn node_traits(it: faultd_primitives::Node) -> impl Send + Sync {
    it
}
fn node_settings(it: faultd_primitives::NodeSettings) -> faultd_primitives::NodeSettings {
    faultd_primitives::NodeSettings {
        cri_socket: same::<Option<std::path::PathBuf>>(it.cri_socket),
        allow_node_faults: same::<bool>(it.allow_node_faults),
        scratch_dir: same::<std::path::PathBuf>(it.scratch_dir),
        agent_ports: same::<Vec<u16>>(it.agent_ports),
    }
}
fn node_settings_traits(
    it: faultd_primitives::NodeSettings,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default {
    it
}
fn health(it: faultd_primitives::Health) {
    match it {
        faultd_primitives::Health::Working => {}
        faultd_primitives::Health::TargetGone(first) => _ = same::<String>(first),
        faultd_primitives::Health::Disturbed(first) => _ = same::<String>(first),
        faultd_primitives::Health::Completed(first) => _ = same::<String>(first),
    }
}
fn health_traits(
    it: faultd_primitives::Health,
) -> impl Send + Sync + std::fmt::Debug + Clone + PartialEq {
    it
}
fn neighbour<P>(it: faultd_primitives::Neighbour<P>) -> faultd_primitives::Neighbour<P> {
    faultd_primitives::Neighbour {
        plan: same::<std::sync::Arc<P>>(it.plan),
        active: same::<bool>(it.active),
    }
}
fn observation(it: faultd_primitives::Observation) -> faultd_primitives::Observation {
    faultd_primitives::Observation {
        health: same::<faultd_primitives::Health>(it.health),
        evidence: same::<Option<faultd_proto::v1::Evidence>>(it.evidence),
    }
}
fn observation_traits(
    it: faultd_primitives::Observation,
) -> impl Send + Sync + std::fmt::Debug + Clone {
    it
}
fn plan(it: faultd_primitives::Plan) {
    let _: String = it.uid;
}
fn plan_shared_resource(this: &faultd_primitives::Plan) -> Option<String> {
    faultd_primitives::Plan::shared_resource(this)
}
fn plan_needs_last_reading(this: &faultd_primitives::Plan) -> bool {
    faultd_primitives::Plan::needs_last_reading(this)
}
fn plan_apply(
    this: &faultd_primitives::Plan,
    node: &faultd_primitives::Node,
    deadline: std::time::Duration,
    hurry: &std::sync::atomic::AtomicBool,
    neighbours: &[faultd_primitives::Neighbour],
) -> faultd_primitives::Result<faultd_primitives::Plan> {
    faultd_primitives::Plan::apply(this, node, deadline, hurry, neighbours)
}
fn plan_observe(
    this: &faultd_primitives::Plan,
    node: &faultd_primitives::Node,
    last: Option<&faultd_proto::v1::Evidence>,
) -> faultd_primitives::Result<faultd_primitives::Observation> {
    faultd_primitives::Plan::observe(this, node, last)
}
fn plan_undo(
    this: &faultd_primitives::Plan,
    node: &faultd_primitives::Node,
    neighbours: &[faultd_primitives::Neighbour],
    last: Option<&faultd_proto::v1::Evidence>,
) -> faultd_primitives::Result<faultd_primitives::Undo> {
    faultd_primitives::Plan::undo(this, node, neighbours, last)
}
fn plan_traits(
    it: faultd_primitives::Plan,
) -> impl Send + Sync + std::fmt::Debug + Clone + serde::Serialize + serde::de::DeserializeOwned {
    it
}
fn undo(it: faultd_primitives::Undo) -> faultd_primitives::Undo {
    faultd_primitives::Undo {
        again_in: same::<Option<std::time::Duration>>(it.again_in),
        evidence: same::<Option<faultd_proto::v1::Evidence>>(it.evidence),
    }
}
fn undo_traits(
    it: faultd_primitives::Undo,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default {
    it
}
fn target(it: faultd_primitives::Target) {
    let _: faultd_proto::v1::ResolvedTarget = it.identity;
}
fn target_traits(
    it: faultd_primitives::Target,
) -> impl Send + Sync + std::fmt::Debug + Clone + Default {
    it
}
