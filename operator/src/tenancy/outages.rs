//! Whether outages are allowed at all, and which machines they must spare.

use clap::builder::BoolishValueParser;
use serde::Deserialize;

/// The fields have the names of the chart's values.
#[derive(Debug, Clone, Default, clap::Args, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[command(next_help_heading = "Outages")]
pub struct Outages {
    /// Allow node-cordon, node-taint and node-drain
    #[arg(long = "allow-node-outages", env = "FAULTD_ALLOW_NODE_OUTAGES", value_parser = BoolishValueParser::new())]
    pub nodes: bool,
    /// Allow faults on AWS and Aliyun
    #[arg(long = "allow-cloud-outages", env = "FAULTD_ALLOW_CLOUD_OUTAGES", value_parser = BoolishValueParser::new())]
    pub cloud: bool,
    /// Let them hit the node that this operator runs on
    #[arg(long, env = "FAULTD_ALLOW_OWN_NODE", value_parser = BoolishValueParser::new())]
    pub allow_own_node: bool,
    /// Let them hit control-plane nodes
    #[arg(long, env = "FAULTD_ALLOW_CONTROL_PLANE", value_parser = BoolishValueParser::new())]
    pub allow_control_plane: bool,
    /// Let them hit members of a scaling group, which may replace them
    #[arg(long, env = "FAULTD_ALLOW_SCALING_GROUPS", value_parser = BoolishValueParser::new())]
    pub allow_scaling_groups: bool,
}
