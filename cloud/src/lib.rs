//! Faults on AWS and Aliyun. The operator and `faultd-cloud` use this, and the agent never does.
//!
//! [`Cloud::candidates`] finds what a [`Fault`] could hit, and [`Cloud::plan`] tries every
//! permission and makes a [`Drill`]. Its owner then repeats four steps until it has ended:
//! [`Drill::look`], store the drill, [`Drill::act`], and store it again.

mod aliyun;
mod aws;
mod call;
mod change;
pub mod cli;
mod cloud;
mod credentials;
mod drill;
mod fault;
mod marks;
mod outage;
mod place;
mod plan;
mod resource;
mod settings;
mod transport;

pub use self::cloud::Cloud;
pub use self::credentials::Credentials;
pub use self::drill::{Drill, Scan, Tasks};
pub use self::fault::{Action, Fault};
pub use self::outage::{Acted, Outage, Outcome};
pub use self::place::{Place, Provider};
pub use self::plan::{Candidate, MAX_VICTIMS, Selection, Terms};
pub use self::settings::Settings;
pub use self::transport::Error;
