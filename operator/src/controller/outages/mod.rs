//! What the operator needs for outages apart from any one run: accounts, victims, the marks on
//! nodes, and the search for faults that no run holds any more.

mod accounts;
mod ledger;
pub mod node_mark;
mod sweep;
mod victims;

use faultd_cloud::Place;

pub use self::accounts::Account;
use self::accounts::Connections;
pub use self::sweep::{scan_clouds, sweep_forever};

#[derive(clap::Args)]
#[group(id = "outage-settings")]
#[command(next_help_heading = "Outages")]
pub struct Settings {
    /// The node that this replica runs on
    #[arg(long, env = "FAULTD_NODE_NAME", value_name = "NAME")]
    node_name: Option<String>,
    /// Where to look for overdue faults with the operator's own credentials, such as aws/us-east-1
    #[arg(
        long,
        env = "FAULTD_CLOUD_REGIONS",
        value_name = "PROVIDER/REGION",
        value_delimiter = ','
    )]
    cloud_regions: Vec<Place>,
    #[command(flatten)]
    cloud: faultd_cloud::Settings,
}

pub struct Outages {
    settings: Settings,
    connections: Connections,
}

impl Outages {
    pub fn new(settings: Settings) -> Self {
        Self {
            settings,
            connections: Connections::default(),
        }
    }
}
