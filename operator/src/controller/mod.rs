//! `faultd-operator`.

mod agents;
mod author;
mod barrier;
mod board;
mod census;
mod certificates;
mod checks;
mod control;
mod dialer;
mod dispatch;
mod events;
mod experiment;
mod failpoint;
mod groups;
mod leader;
mod lease;
mod metrics;
mod node_cache;
mod once;
mod outages;
mod outbound;
mod preview;
mod run;
mod schedule;
mod workflow;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context as _;
use clap::Parser;
use faultd_proto::{output, quantity};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;

use self::agents::Agents;
use self::leader::Leadership;
use self::metrics::Metrics;
use self::node_cache::NodeCache;
use crate::cluster::{
    CONTROL, Cluster, EXPERIMENT, NAMESPACE_CONTROL, PREVIEW, SCHEDULE, WORKFLOW,
};
use crate::guardrails::Guardrails;
use crate::tenancy::Tenancy;

/// Runs faultd's experiments, workflows and schedules across a cluster
#[derive(Parser)]
#[command(name = "faultd-operator", version)]
pub enum Command {
    /// Run the operator
    Run(Box<Settings>),
    /// Print the CustomResourceDefinitions
    Crds,
}

/// Runs faultd's experiments, workflows and schedules across a cluster
#[derive(Parser)]
#[command(name = "faultd-operator", version)]
enum AnyCommand {
    // That type is exported, and so cannot grow.
    #[command(flatten)]
    Released(Command),
    /// Make an authority and certificates as Secrets, and keep those that are there
    Certificates(certificates::Flags),
}

#[derive(clap::Args)]
pub struct Settings {
    /// This replica's name, for leader election
    #[arg(long, env = "FAULTD_IDENTITY")]
    identity: String,
    /// How long a fault outlives the operator, from 10s
    #[arg(
        long,
        env = "FAULTD_LEASE",
        default_value = "30s",
        value_name = "DURATION",
        value_parser = lease
    )]
    lease: Duration,
    /// Serve /metrics, /healthz and /readyz on this address
    #[arg(long, env = "FAULTD_METRICS_LISTEN", value_name = "ADDRESS")]
    metrics_listen: Option<SocketAddr>,
    /// error, warn, info or debug
    #[arg(
        long,
        env = "FAULTD_LOG_LEVEL",
        default_value = "info",
        value_name = "LEVEL"
    )]
    log_level: tracing::Level,
    #[command(flatten)]
    agents: agents::Settings,
    #[command(flatten)]
    tenancy: Tenancy,
    #[command(flatten)]
    guardrails: Guardrails,
    #[command(flatten)]
    outages: outages::Settings,
}

fn lease(text: &str) -> Result<Duration, faultd_proto::Invalid> {
    Some(quantity::duration(text)?)
        .filter(|lease| (10..=3600).contains(&lease.as_secs()))
        .ok_or_else(|| faultd_proto::invalid!("give 10s to 1h"))
}

struct Context {
    cluster: Cluster,
    /// Its calls are never repeated. A budget refuses an eviction with the code for "too many
    /// requests", on which the other client waits and tries again.
    evictor: Cluster,
    agents: Agents,
    outages: outages::Outages,
    tenancy: Tenancy,
    guardrails: Guardrails,
    /// Whoever holds it may add victims where their number is limited.
    admissions: Arc<tokio::sync::Mutex<()>>,
    metrics: Metrics,
    nodes: NodeCache,
    calls: workflow::Calls,
    /// Where the agents and the operator's Leases are.
    namespace: String,
    lease: Duration,
    control: control::Memory,
    /// Wakes every task that is between two passes.
    new_halts: watch::Sender<()>,
    census: census::Memory,
}

/// When to look at an object again; `None` for only when it changes.
type Again = anyhow::Result<Option<Duration>>;

impl Context {
    /// How long after anyone last acted for a run its faults are over, whatever the agents did.
    fn quiet_period(&self) -> Duration {
        experiment::START_WINDOW + self.lease + experiment::MARGIN
    }
}

pub fn main() -> ExitCode {
    crate::run(async {
        match AnyCommand::parse() {
            AnyCommand::Certificates(flags) => {
                certificates::provide(&connect().await?, &flags).await?
            }
            AnyCommand::Released(Command::Run(settings)) => operate(*settings).await?,
            AnyCommand::Released(Command::Crds) => crate::crd::all()
                .iter()
                .try_for_each(|definition| output::print(&output::yaml(definition)?))?,
        }
        Ok(true)
    })
}

async fn connect() -> anyhow::Result<Cluster> {
    let client = kube::Client::try_default().await;
    Ok(Cluster(client.context(
        "cannot find a cluster; run in a pod, or set KUBECONFIG",
    )?))
}

async fn connect_without_retries() -> anyhow::Result<Cluster> {
    let mut config = kube::Config::infer().await?;
    config.default_retry = false;
    Ok(Cluster(config.try_into()?))
}

async fn operate(settings: Settings) -> anyhow::Result<()> {
    faultd_telemetry::start_logs(settings.log_level, std::io::stderr());
    let namespace = settings
        .tenancy
        .policy
        .own_namespace
        .clone()
        .context("give --own-namespace, where the agents run")?;
    let cluster = connect().await?;
    let metrics = Metrics::default();
    let (readiness, is_ready) = watch::channel(Err("the Kubernetes API has not answered".into()));
    if let Some(address) = settings.metrics_listen {
        let listener = tokio::net::TcpListener::bind(address)
            .await
            .with_context(|| format!("cannot listen on {address}"))?;
        let metrics = metrics.clone();
        tokio::spawn(faultd_telemetry::serve(
            listener,
            move || metrics.registry(),
            move || is_ready.borrow().clone(),
        ));
    }
    let leadership = Leadership {
        cluster: cluster.clone(),
        namespace: namespace.clone(),
        identity: settings.identity,
        readiness,
    };
    let context = Arc::new(Context {
        agents: Agents::new(settings.agents)?,
        cluster,
        evictor: connect_without_retries().await?,
        outages: outages::Outages::new(settings.outages),
        tenancy: settings.tenancy,
        guardrails: settings.guardrails,
        admissions: Arc::default(),
        control: control::Memory::default(),
        new_halts: watch::Sender::default(),
        census: census::Memory::default(),
        nodes: NodeCache::default(),
        calls: workflow::Calls::default(),
        metrics,
        namespace,
        lease: settings.lease,
    });

    let control_everything = async {
        context.agents.are_listed().await;
        tokio::join!(
            dispatch::each(&context, EXPERIMENT, run::reconcile::<experiment::Kind>),
            dispatch::each(&context, WORKFLOW, run::reconcile::<workflow::Kind>),
            dispatch::each(&context, SCHEDULE, schedule::reconcile),
            dispatch::each(&context, CONTROL, control::reconcile),
            dispatch::each(&context, NAMESPACE_CONTROL, control::reconcile_namespace),
            dispatch::each(&context, PREVIEW, preview::reconcile),
            outages::sweep_forever(&context),
        )
    };
    let lead = async {
        leadership.acquire().await;
        tracing::info!(target: "faultd", version = env!("CARGO_PKG_VERSION"), "leading");
        context.metrics.leader.set(1);
        let track_agents = context.agents.track(&context.cluster, &context.namespace);
        let watches = async { tokio::join!(track_agents, control_everything) };
        tokio::select! {
            error = leadership.keep() => error,
            _ = watches => anyhow::anyhow!("a watch has ended"),
        }
    };
    let mut terminate = signal(SignalKind::terminate())?;
    tokio::select! {
        error = lead => Err(error),
        _ = terminate.recv() => leadership.resign().await,
    }
}
