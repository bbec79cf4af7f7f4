//! What `faultd` exported in 0.1.0.

use crate::same;

fn cli_command() -> clap::Command {
    faultd::cli::command()
}
fn cli_main() -> std::process::ExitCode {
    faultd::cli::main()
}
fn daemon_command(it: faultd::daemon::Command) {
    match it {
        faultd::daemon::Command::Serve(first) => _ = same::<Box<_>>(first),
        faultd::daemon::Command::RecoverAll(first) => _ = same::<_>(first),
    }
}
fn daemon_command_traits(it: faultd::daemon::Command) -> impl Send + Sync + clap::Parser {
    it
}
fn daemon_main() -> std::process::ExitCode {
    faultd::daemon::main()
}
fn engine_change(it: faultd::engine::Change) {
    match it {
        faultd::engine::Change::Begin(first) => _ = same::<faultd::engine::Row>(first),
        faultd::engine::Change::Update(first) => _ = same::<faultd::engine::Row>(first),
        faultd::engine::Change::Halt(first) => _ = same::<Option<String>>(first),
    }
}
fn engine_change_traits(it: faultd::engine::Change) -> impl Send + Sync + std::fmt::Debug + Clone {
    it
}
fn engine_now(it: faultd::engine::Now) -> faultd::engine::Now {
    faultd::engine::Now {
        since_boot: same::<std::time::Duration>(it.since_boot),
        wall: same::<std::time::SystemTime>(it.wall),
    }
}
fn engine_now_traits(it: faultd::engine::Now) -> impl Send + Sync + std::fmt::Debug + Clone + Copy {
    it
}
fn engine_resolved<T>(it: faultd::engine::Resolved<T>) -> faultd::engine::Resolved<T> {
    faultd::engine::Resolved {
        target: same::<T>(it.target),
        identity: same::<faultd_proto::v1::ResolvedTarget>(it.identity),
        resource: same::<String>(it.resource),
    }
}
fn engine_row(it: faultd::engine::Row) -> faultd::engine::Row {
    faultd::engine::Row {
        record: same::<faultd_proto::v1::Experiment>(it.record),
        digest: same::<Vec<u8>>(it.digest),
        custody: same::<Option<String>>(it.custody),
    }
}
fn engine_row_traits(it: faultd::engine::Row) -> impl Send + Sync + std::fmt::Debug + Clone {
    it
}
struct OwnStore;
impl faultd::engine::Store for OwnStore {
    fn write(&self, _: faultd::engine::Change) -> faultd::engine::Written {
        unreachable!()
    }
    async fn find(
        &self,
        _: &str,
    ) -> faultd_primitives::Result<Option<faultd::engine::Row>, faultd::Refusal> {
        unreachable!()
    }
}
struct OwnWorld;
impl faultd::engine::World for OwnWorld {
    type Target = ();
    type Plan = ();
    fn boot_id(&self) -> &str {
        unreachable!()
    }
    fn now(&self) -> faultd::engine::Now {
        unreachable!()
    }
    fn shared_resource(_: &Self::Plan) -> Option<String> {
        unreachable!()
    }
    async fn resolve(
        &self,
        _: &faultd_proto::v1::Target,
        _: &faultd_proto::v1::Fault,
    ) -> faultd_primitives::Result<faultd::engine::Resolved<Self::Target>> {
        unreachable!()
    }
    async fn plan(
        &self,
        _: &str,
        _: Self::Target,
        _: &faultd_proto::v1::Fault,
        _: Vec<faultd_primitives::Neighbour<Self::Plan>>,
    ) -> faultd_primitives::Result<(Self::Plan, Vec<String>)> {
        unreachable!()
    }
    async fn apply(
        &self,
        _: std::sync::Arc<Self::Plan>,
        _: std::time::Duration,
        _: std::sync::Arc<std::sync::atomic::AtomicBool>,
        _: Vec<faultd_primitives::Neighbour<Self::Plan>>,
    ) -> faultd_primitives::Result<Self::Plan> {
        unreachable!()
    }
    async fn observe(
        &self,
        _: std::sync::Arc<Self::Plan>,
        _: Option<faultd_proto::v1::Evidence>,
    ) -> faultd_primitives::Result<faultd_primitives::Observation> {
        unreachable!()
    }
    async fn undo(
        &self,
        _: std::sync::Arc<Self::Plan>,
        _: Vec<faultd_primitives::Neighbour<Self::Plan>>,
        _: Option<faultd_proto::v1::Evidence>,
    ) -> faultd_primitives::Result<faultd_primitives::Undo> {
        unreachable!()
    }
}
use faultd::engine::Written as _;
const _: usize = faultd::engine::MAX_ACTIVE;
fn engine_keeper(it: faultd::engine::Keeper) {
    match it {
        faultd::engine::Keeper::Agent => {}
        faultd::engine::Keeper::StandIn(first) => _ = same::<&'static str>(first),
    }
}
fn engine_keeper_traits(
    it: faultd::engine::Keeper,
) -> impl Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {
    it
}
fn engine_inheritance(it: faultd::engine::Inheritance) -> faultd::engine::Inheritance {
    faultd::engine::Inheritance {
        live: same::<Vec<faultd::engine::Row>>(it.live),
        halt: same::<Option<String>>(it.halt),
    }
}
fn engine_inheritance_traits(
    it: faultd::engine::Inheritance,
) -> impl Send + Sync + std::fmt::Debug + Default {
    it
}
fn engine_engine<W: faultd::engine::World, S>(it: faultd::engine::Engine<W, S>) {
    let _: W = it.world;
    let _: S = it.store;
    let _: faultd_proto::policy::Policy = it.policy;
}
async fn engine_engine_inject<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &std::sync::Arc<faultd::engine::Engine<W, S>>,
    request: faultd_proto::v1::InjectRequest,
    caller: String,
) -> Result<faultd_proto::v1::InjectResponse, faultd::Refusal> {
    <faultd::engine::Engine<W, S>>::inject(this, request, caller).await
}
async fn engine_engine_get<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
    uid: &str,
) -> Result<faultd_proto::v1::Experiment, faultd::Refusal> {
    <faultd::engine::Engine<W, S>>::get(this, uid).await
}
async fn engine_engine_recover<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
    uid: &str,
    allow_missing: bool,
    caller: &str,
) -> Result<faultd_proto::v1::Experiment, faultd::Refusal> {
    <faultd::engine::Engine<W, S>>::recover(this, uid, allow_missing, caller).await
}
async fn engine_engine_renew_lease<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
    uid: &str,
) -> Result<faultd_proto::v1::Experiment, faultd::Refusal> {
    <faultd::engine::Engine<W, S>>::renew_lease(this, uid).await
}
async fn engine_engine_end_all<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
    outcome: faultd_proto::v1::Outcome,
    cause: &str,
    caller: &str,
    patience: std::time::Duration,
) -> Vec<faultd_proto::v1::Experiment> {
    <faultd::engine::Engine<W, S>>::end_all(this, outcome, cause, caller, patience).await
}
async fn engine_engine_halt<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
    reason: &str,
    caller: &str,
) -> Result<Vec<faultd_proto::v1::Experiment>, faultd::Refusal> {
    <faultd::engine::Engine<W, S>>::halt(this, reason, caller).await
}
async fn engine_engine_resume<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
) -> Result<bool, faultd::Refusal> {
    <faultd::engine::Engine<W, S>>::resume(this).await
}
async fn engine_engine_quiesce<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
) {
    <faultd::engine::Engine<W, S>>::quiesce(this).await;
}
async fn engine_engine_idle<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
) {
    <faultd::engine::Engine<W, S>>::idle(this).await;
}
fn engine_engine_start<W: faultd::engine::World, S: faultd::engine::Store>(
    world: W,
    store: S,
    policy: faultd_proto::policy::Policy,
    keeper: faultd::engine::Keeper,
    inheritance: faultd::engine::Inheritance,
) -> serde_json::Result<std::sync::Arc<faultd::engine::Engine<W, S>>> {
    <faultd::engine::Engine<W, S>>::start(world, store, policy, keeper, inheritance)
}
fn engine_engine_can_adopt<W: faultd::engine::World, S: faultd::engine::Store>(
    inheritance: faultd::engine::Inheritance,
) -> serde_json::Result<()> {
    <faultd::engine::Engine<W, S>>::can_adopt(inheritance)
}
fn engine_engine_halt_reason<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
) -> Option<String> {
    <faultd::engine::Engine<W, S>>::halt_reason(this)
}
fn engine_engine_live_records<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
) -> std::collections::BTreeMap<String, faultd_proto::v1::Experiment> {
    <faultd::engine::Engine<W, S>>::live_records(this)
}
fn engine_engine_live_uids<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
) -> Vec<String> {
    <faultd::engine::Engine<W, S>>::live_uids(this)
}
fn engine_engine_subscribe<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
) -> (
    Vec<faultd_proto::v1::Experiment>,
    tokio::sync::broadcast::Receiver<std::sync::Arc<faultd_proto::v1::Experiment>>,
) {
    <faultd::engine::Engine<W, S>>::subscribe(this)
}
fn engine_engine_census<W: faultd::engine::World, S: faultd::engine::Store>(
    this: &faultd::engine::Engine<W, S>,
) -> faultd::engine::Census {
    <faultd::engine::Engine<W, S>>::census(this)
}
fn engine_census(it: faultd::engine::Census) -> faultd::engine::Census {
    faultd::engine::Census {
        live: same::<std::collections::BTreeMap<(&'static str, faultd_proto::v1::State), u64>>(
            it.live,
        ),
        endings: same::<std::collections::BTreeMap<(&'static str, faultd_proto::v1::Outcome), u64>>(
            it.endings,
        ),
        failing_undos: same::<u64>(it.failing_undos),
        overdue: same::<std::time::Duration>(it.overdue),
        halted: same::<bool>(it.halted),
    }
}
fn engine_census_traits(
    it: faultd::engine::Census,
) -> impl Send + Sync + std::fmt::Debug + Default {
    it
}
const _: &str = faultd::journal::FILE;
fn journal_history(it: faultd::journal::History) -> faultd::journal::History {
    faultd::journal::History {
        count: same::<u32>(it.count),
        age: same::<std::time::Duration>(it.age),
    }
}
fn journal_history_traits(
    it: faultd::journal::History,
) -> impl Send
+ Sync
+ std::fmt::Debug
+ Clone
+ Copy
+ clap::Args
+ serde::Serialize
+ serde::de::DeserializeOwned {
    it
}
fn journal_journal_open(
    folder: &std::path::Path,
    history: faultd::journal::History,
) -> anyhow::Result<(faultd::journal::Journal, faultd::engine::Inheritance)> {
    faultd::journal::Journal::open(folder, history)
}
fn journal_journal_is_writable(this: &faultd::journal::Journal) -> bool {
    faultd::journal::Journal::is_writable(this)
}
async fn journal_journal_flush(this: &faultd::journal::Journal) -> Result<(), faultd::Refusal> {
    faultd::journal::Journal::flush(this).await
}
async fn journal_journal_list(
    this: &faultd::journal::Journal,
    request: faultd_proto::v1::ListExperimentsRequest,
    live: std::collections::BTreeMap<String, faultd_proto::v1::Experiment>,
) -> Result<faultd_proto::v1::ListExperimentsResponse, faultd::Refusal> {
    faultd::journal::Journal::list(this, request, live).await
}
fn journal_journal_traits(it: faultd::journal::Journal) -> impl Send + Sync {
    it
}
fn journal_unusable(folder: &std::path::Path, error: impl Into<anyhow::Error>) -> anyhow::Error {
    faultd::journal::unusable(folder, error)
}
fn journal_preview(folder: &std::path::Path) -> anyhow::Result<faultd::engine::Inheritance> {
    faultd::journal::preview(folder)
}
fn reason(it: faultd::Reason) {
    match it {
        faultd::Reason::Invalid => {}
        faultd::Reason::TargetNotFound => {}
        faultd::Reason::UnknownUid => {}
        faultd::Reason::UidReused => {}
        faultd::Reason::Policy => {}
        faultd::Reason::Role => {}
        faultd::Reason::Halted => {}
        faultd::Reason::TooLate => {}
        faultd::Reason::TargetState => {}
        faultd::Reason::Conflict => {}
        faultd::Reason::Unsupported => {}
        faultd::Reason::Limit => {}
        faultd::Reason::Journal => {}
        faultd::Reason::Unavailable => {}
        faultd::Reason::UndoFailed => {}
        faultd::Reason::Internal => {}
    }
}
fn reason_traits(
    it: faultd::Reason,
) -> impl Send + Sync + std::fmt::Debug + Clone + Copy + PartialEq + Eq {
    it
}
fn refusal(it: faultd::Refusal) -> faultd::Refusal {
    faultd::Refusal {
        reason: same::<faultd::Reason>(it.reason),
        message: same::<String>(it.message),
    }
}
fn refusal_traits(
    it: faultd::Refusal,
) -> impl Send + Sync + std::fmt::Debug + Clone + std::error::Error + std::fmt::Display {
    it
}
