
mod call;
mod change;
mod credentials;
mod fault;
mod marks;
mod place;
mod resource;
mod settings;
mod transport;

pub use self::credentials::Credentials;
pub use self::fault::{Action, Fault};
pub use self::place::{Place, Provider};
pub use self::settings::Settings;
pub use self::transport::Error;
