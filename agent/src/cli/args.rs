//! The commands and their flags. Those of the faults come from [`super::flags`].

use std::path::PathBuf;

use faultd_proto::output::Format;
use faultd_proto::v1::ExperimentFilter;
use faultd_proto::{Invalid, human, invalid, validate};
use serde_json::json;

use super::connection::Connection;

/// Injects faults through the faultd agent of one node
#[derive(clap::Parser)]
#[command(
    name = "faultctl",
    version,
    after_help = "Examples:
  faultctl targets
  faultctl inject network --pod default/web --delay 100ms --for 5m
  faultctl recover --all

Exit status: 0 done; 1 refused, or a record that is FAILED, INTERRUPTED or CANCELLED or that never took hold; 2 usage."
)]
pub struct Args {
    /// How to print
    #[arg(
        short,
        long,
        global = true,
        env = "FAULTD_OUTPUT",
        default_value = "table",
        value_name = "FORMAT",
        help_heading = "Output"
    )]
    pub output: Format,
    #[command(flatten)]
    pub connection: Connection,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Apply a fault, at most once for its UID
    #[command(
        subcommand_required = true,
        arg_required_else_help = true,
        subcommand_value_name = "FAULT",
        subcommand_help_heading = "Faults"
    )]
    #[command(after_help = "Examples:
  faultctl inject cpu --pod default/web --percent 80 --wait
  faultctl inject container-kill --pod default/web --uid drill-42")]
    Inject,
    /// Apply the faults in YAML or JSON files. If any is refused, none is applied
    #[command(after_help = "Examples:
  faultctl apply -f drill.yaml --wait

A document takes the same words as the flags:
  uid: drill-42
  pod: default/web
  for: 5m
  network: {delay: 100ms, loss: 1%}")]
    Apply {
        /// A file, or - for standard input
        #[arg(short, long = "file", required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        /// Check and plan, but do nothing
        #[arg(long)]
        dry_run: bool,
        /// Show progress until the faults end. Ctrl-C recovers them
        #[arg(long)]
        wait: bool,
    },
    /// End experiments, and return when the node is clean of them
    #[command(after_help = "Examples:\n  faultctl recover drill-42\n  faultctl recover --all")]
    Recover {
        /// The experiments to end
        #[arg(value_name = "UID", required_unless_present = "all")]
        uids: Vec<String>,
        /// End every live experiment
        #[arg(long, conflicts_with = "uids")]
        all: bool,
        /// Cancel an unknown UID, so that it can never act
        #[arg(long)]
        allow_missing: bool,
    },
    /// Start a lease's term afresh
    #[command(after_help = "Examples:\n  faultctl renew drill-42")]
    Renew {
        /// The experiment
        uid: String,
    },
    /// Show one record, with fresh evidence
    #[command(after_help = "Examples:\n  faultctl get drill-42\n  faultctl get drill-42 -o json")]
    Get {
        /// The experiment
        uid: String,
    },
    /// List records, newest first
    #[command(after_help = "Examples:
  faultctl list --state active
  faultctl list --pod default/web --label team=payments")]
    List {
        #[command(flatten)]
        filter: Filter,
        /// Show at most this many [default: all]
        #[arg(long, value_name = "COUNT")]
        limit: Option<usize>,
    },
    /// Print the live records, then each change
    #[command(after_help = "Examples:\n  faultctl watch\n  faultctl watch --fault network -o json")]
    Watch {
        #[command(flatten)]
        filter: Filter,
    },
    /// List the pods and containers on the node
    #[command(after_help = "Examples:\n  faultctl targets")]
    Targets,
    /// Say which faults the node can run, and how to mend the others
    #[command(after_help = "Examples:\n  faultctl check")]
    Check,
    /// Scan the kernel for traces that no live experiment owns. Exits 1 if there are any
    #[command(after_help = "Examples:\n  faultctl verify")]
    Verify,
    /// End everything and refuse new faults, across restarts, until resume
    #[command(after_help = "Examples:\n  faultctl halt --reason 'checkout is down'")]
    Halt {
        /// Why; refused callers see it
        #[arg(long)]
        reason: Option<String>,
    },
    /// Accept new faults again. Nothing is replayed
    #[command(after_help = "Examples:\n  faultctl resume")]
    Resume,
    /// Take ChaosBlade's command line. A link named blade does the same
    #[command(
        after_help = "Examples:\n  faultctl blade create cpu load --cpu-percent 60 --timeout 60"
    )]
    Blade {
        /// As for ChaosBlade
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<String>,
    },
    /// Print a shell's completion script
    #[command(
        after_help = "Examples:\n  faultctl completions bash > /etc/bash_completion.d/faultctl"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(clap::Args)]
pub struct Filter {
    /// Only this UID; repeat for more
    #[arg(long)]
    uid: Vec<String>,
    /// Only this state: injecting, active, recovering or ended
    #[arg(long)]
    state: Vec<String>,
    /// Only this kind of fault
    #[arg(long, value_delimiter = ',')]
    fault: Vec<String>,
    /// Only this pod: namespace/name, or its UID
    #[arg(long)]
    pod: Option<String>,
    /// Only records with this label
    #[arg(long, value_name = "KEY=VALUE")]
    label: Vec<String>,
}

impl Filter {
    pub fn parse(self) -> Result<ExperimentFilter, Invalid> {
        let Self {
            uid,
            state,
            fault,
            pod,
            label,
        } = self;
        if pod.as_deref() == Some("") {
            return Err(invalid!("pod: it is empty; give a value or leave it out"));
        }
        let spelled = json!({
            "uid": uid,
            "state": state,
            "fault": fault,
            "pod": pod.unwrap_or_default(),
            "label": label,
        });
        let filter = human::parse(&spelled)?;
        validate::filter(&filter)?;
        Ok(filter)
    }
}
