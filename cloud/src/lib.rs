
mod call;
mod credentials;
mod place;
mod settings;
mod transport;

pub use self::credentials::Credentials;
pub use self::place::{Place, Provider};
pub use self::settings::Settings;
pub use self::transport::Error;
