//! `kubectl faultd`.

mod blade;
mod check;
mod console;
mod control;
pub mod convert;
mod files;
mod find;
mod lint;
mod preview;
mod report;
mod run;
mod stop;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use faultd_proto::output::Format;
use faultd_proto::quantity;
use faultd_proto::text::with_causes;
use serde_json::Value;

use self::control::Button;
use crate::cluster::{Cluster, connect};

/// Works faultd across a cluster
#[derive(Parser)]
#[command(name = "kubectl-faultd", bin_name = "kubectl faultd", version)]
#[command(after_help = "Examples:
  kubectl faultd check
  kubectl faultd preview -f drill.yaml
  kubectl faultd run -f drill.yaml
  kubectl faultd halt --reason 'checkout is down'")]
pub struct Args {
    /// The kubeconfig file [default: as kubectl finds it]
    #[arg(long, global = true, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig context
    #[arg(long, global = true)]
    context: Option<String>,
    /// The namespace [default: the context's]
    #[arg(short, long, global = true)]
    namespace: Option<String>,
    /// How to print
    #[arg(
        short,
        long,
        global = true,
        default_value = "table",
        value_name = "FORMAT"
    )]
    output: Output,
    /// How long to wait for the operator
    #[arg(
        long,
        global = true,
        default_value = "90s",
        value_name = "DURATION",
        value_parser = quantity::duration
    )]
    timeout: Duration,
    #[command(subcommand)]
    command: Command,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Output {
    Table,
    Json,
    Yaml,
    /// Only for report
    Html,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Start a fresh run and follow it. Exits 0 if it passed, 1 if it failed, 2 for bad usage, 3 if inconclusive
    #[command(after_help = "Examples:
  kubectl faultd run -f drill.yaml --junit drill.xml
  kubectl faultd run schedule/zone-drill")]
    Run(run::Flags),
    #[command(flatten)]
    Plain(Plain),
}

/// The commands that exit 0 or 1.
#[derive(clap::Subcommand)]
enum Plain {
    /// Serve the console on this machine, with your own rights, and print its address
    #[command(after_help = "Examples:
  kubectl faultd console
  kubectl faultd console -n shop --port 8300 --no-open")]
    Console(console::Flags),
    /// Show which faults each node can run, and why not. Exits 0 only if every node answers
    #[command(after_help = "Examples:\n  kubectl faultd check\n  kubectl faultd check -o json")]
    Check,
    /// Find what the API server or the operator would refuse. Needs no cluster. Exits 1 on a mistake
    #[command(after_help = "Examples:
  kubectl faultd lint -f drills/
  kubectl faultd lint -f drills/ --values faultd-values.yaml -n shop")]
    Lint {
        /// A file, a folder, or - for standard input
        #[arg(short, long = "filename", required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// The chart's values, to apply their policy too
        #[arg(long, value_name = "FILE")]
        values: Option<PathBuf>,
    },
    /// List the victims and peers that a manifest would get
    #[command(after_help = "Examples:\n  kubectl faultd preview -f drill.yaml")]
    Preview {
        /// A file, a folder, or - for standard input
        #[arg(short, long = "filename", required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Let the operator look, even if you may list the pods. It also applies the policy and halts
        #[arg(long)]
        ask_operator: bool,
    },
    /// Say whether a halt or a freeze stops runs in the namespace. Exits 0 only if none does
    #[command(after_help = "Examples:\n  kubectl faultd status -n shop")]
    Status,
    /// Stop everything in the cluster, and start nothing until resume
    #[command(after_help = "Examples:
  kubectl faultd halt --reason 'checkout is down'
  kubectl faultd halt --only shop")]
    Halt {
        /// Why; it goes on every record
        #[arg(long, default_value = "")]
        reason: String,
        /// Halt only the runs that are in this namespace or hit pods in it
        #[arg(long, value_name = "NAMESPACE")]
        only: Option<String>,
    },
    /// Lift a halt. Nothing is replayed
    #[command(
        after_help = "Examples:\n  kubectl faultd resume\n  kubectl faultd resume --only shop"
    )]
    Resume {
        /// Lift this namespace's halt, not the cluster's
        #[arg(long, value_name = "NAMESPACE")]
        only: Option<String>,
    },
    /// End one run, keep its record, and wait until it has finished
    #[command(
        after_help = "Examples:\n  kubectl faultd stop workflow/zone-drill-1790000000 --reason 'a deploy is on'"
    )]
    Stop {
        /// KIND/NAME, KIND NAME, or a name that only one kind has
        #[arg(required = true, num_args = 1..=2, value_name = "RESOURCE")]
        resource: Vec<String>,
        /// Why; it goes on the record
        #[arg(long, default_value = "")]
        reason: String,
    },
    /// Report each node as clean, dirty or unknown. Exits 0 only if all are clean
    #[command(after_help = "Examples:\n  kubectl faultd verify")]
    Verify,
    /// Show a workflow's steps, a schedule's runs or an experiment's victims
    #[command(after_help = "Examples:
  kubectl faultd report schedule/zone-drill
  kubectl faultd report workflow/zone-drill-1790000000 -o json
  kubectl faultd report workflow/zone-drill-1790000000 -o html >drill.html")]
    Report {
        /// KIND/NAME, KIND NAME, or a name that only one kind has
        #[arg(required = true, num_args = 1..=2, value_name = "RESOURCE")]
        resource: Vec<String>,
    },
    /// Print Chaos Mesh and ChaosBlade resources as faultd's. Needs no cluster
    #[command(after_help = "Examples:
  kubectl faultd convert -f chaos/ | kubectl apply -f -
  kubectl get networkchaos -o yaml | kubectl faultd convert")]
    Convert {
        /// A file, a folder, or - for standard input [default: standard input]
        #[arg(short, long = "filename", value_name = "FILE")]
        files: Vec<PathBuf>,
        /// More files and folders
        #[arg(value_name = "FILE")]
        more: Vec<PathBuf>,
        /// The duration of a fault that has none, and so would last until it is deleted
        #[arg(
            long,
            default_value = convert::DEFAULT_DURATION,
            value_name = "DURATION",
            value_parser = quantity::duration
        )]
        default_duration: Duration,
    },
    /// Serves `blade`'s k8s commands, as JSON on standard input
    #[command(hide = true)]
    Blade,
}

struct Session {
    cluster: Cluster,
    namespace: String,
    format: Format,
    timeout: Duration,
}

/// A reader that has gone is no error, and must not change the exit code either.
fn show(format: Format, value: &Value, for_people: impl FnOnce() -> String) -> io::Result<()> {
    match format.show(value, for_people) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        shown => shown,
    }
}

impl Args {
    fn format(&self) -> Format {
        match self.output {
            Output::Table | Output::Html => Format::Table,
            Output::Json => Format::Json,
            Output::Yaml => Format::Yaml,
        }
    }

    async fn connect(&self) -> anyhow::Result<Session> {
        let config = connect::find(self.kubeconfig.as_deref(), self.context.as_deref()).await?;
        let namespace = self
            .namespace
            .clone()
            .unwrap_or_else(|| config.default_namespace.clone());
        Ok(Session {
            format: self.format(),
            timeout: self.timeout,
            ..Session::open(config, namespace)?
        })
    }
}

impl Session {
    fn open(config: kube::Config, namespace: String) -> anyhow::Result<Self> {
        crate::api::check_label("namespace", &namespace)?;
        let client = kube::Client::try_from(config).map_err(|error| {
            anyhow::anyhow!("cannot connect to the cluster: {}", with_causes(&error))
        })?;
        Ok(Self {
            cluster: Cluster(client),
            namespace,
            format: Format::Json,
            timeout: Duration::ZERO,
        })
    }
}

pub fn main() -> ExitCode {
    let args = Args::parse();
    let is_report = matches!(args.command, Command::Plain(Plain::Report { .. }));
    if args.output == Output::Html && !is_report {
        let message = "only report writes html; give table, json or yaml";
        Args::command()
            .error(ErrorKind::InvalidValue, message)
            .exit();
    }
    match &args.command {
        Command::Run(flags) => run::main(&args, flags),
        Command::Plain(command) => crate::run(execute(&args, command)),
    }
}

async fn execute(args: &Args, command: &Plain) -> anyhow::Result<bool> {
    match command {
        Plain::Convert {
            files,
            more,
            default_duration,
        } => convert::run(
            &[&files[..], more].concat(),
            *default_duration,
            args.format(),
        ),
        Plain::Lint { files, values } => lint::run(
            files,
            values.as_deref(),
            args.namespace.as_deref(),
            args.format(),
        ),
        Plain::Blade => blade::serve().await,
        Plain::Check => args.connect().await?.check().await,
        Plain::Preview {
            files,
            ask_operator,
        } => args.connect().await?.preview(files, *ask_operator).await,
        Plain::Status => args.connect().await?.status().await,
        Plain::Halt { reason, only } => {
            let button = Button::of(only.as_deref())?;
            args.connect().await?.halt(button, reason).await
        }
        Plain::Resume { only } => {
            let button = Button::of(only.as_deref())?;
            args.connect().await?.resume(button).await
        }
        Plain::Stop { resource, reason } => {
            args.connect()
                .await?
                .stop(&resource.join("/"), reason)
                .await
        }
        Plain::Verify => args.connect().await?.verify().await,
        Plain::Console(flags) => console::serve(args, flags).await,
        Plain::Report { resource } if args.output == Output::Html => {
            console::print_report(&args.connect().await?, &resource.join("/")).await
        }
        Plain::Report { resource } => args.connect().await?.report(&resource.join("/")).await,
    }
}
