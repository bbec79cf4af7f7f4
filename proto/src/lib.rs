//! The faultd API: the one definition of every fault and record.
//!
//! The `.proto` files carry each field's unit and range as options. [`validate`], the [`human`]
//! spellings and the [`catalogue`] read those, so none of them names a fault.

pub mod calls;
pub mod catalogue;
#[cfg(feature = "cli")]
pub mod chaosblade;
mod codec;
pub mod digest;
pub mod files;
pub mod http;
pub mod human;
pub mod json;
pub mod jvm;
pub mod nginx;
#[cfg(feature = "cli")]
pub mod output;
pub mod patterns;
pub mod phrases;
#[cfg(feature = "cli")]
pub mod policy;
pub mod quantity;
pub mod reason;
mod record;
mod relations;
pub mod schema;
pub mod template;
pub mod text;
pub mod time;
pub mod units;
pub mod validate;
pub mod values;

/// The generated messages, client and server of `faultd.v1`.
#[allow(
    clippy::all,
    clippy::pedantic,
    clippy::restriction,
    reason = "generated code"
)]
pub mod v1 {
    tonic::include_proto!("faultd.v1");
}

/// The largest request that an agent reads, in bytes.
pub const MAX_REQUEST_BYTES: usize = 512 << 10;

/// Input that cannot be used, with the cause and the remedy in one line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Invalid(pub String);

impl Invalid {
    /// Says which field or place the problem is in.
    pub fn at(self, place: &str) -> Self {
        if place.is_empty() {
            self
        } else {
            Self(format!("{place}: {}", self.0))
        }
    }
}

/// Builds an [`Invalid`] as `format!` builds a string.
#[macro_export]
macro_rules! invalid {
    ($($argument:tt)*) => { $crate::Invalid(format!($($argument)*)) };
}
