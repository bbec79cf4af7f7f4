//! Faults on AWS and Aliyun. The operator and `faultd-cloud` use this, and the agent never does.

mod aliyun;
mod aws;
mod call;
mod change;
mod cloud;
mod credentials;
mod fault;
mod marks;
mod outage;
mod place;
mod resource;
mod settings;
mod transport;

pub use self::cloud::Cloud;
pub use self::credentials::Credentials;
pub use self::fault::{Action, Fault};
pub use self::outage::{Acted, Outage, Outcome};
pub use self::place::{Place, Provider};
pub use self::settings::Settings;
pub use self::transport::Error;
