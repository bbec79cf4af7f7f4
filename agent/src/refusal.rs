//! Why a request was not carried out.

use faultd_primitives::ErrorKind;
use faultd_proto::Invalid;
use faultd_proto::v1::Detail;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    Invalid,
    TargetNotFound,
    UnknownUid,
    UidReused,
    Policy,
    Role,
    Halted,
    TooLate,
    TargetState,
    Conflict,
    Unsupported,
    Limit,
    Journal,
    Unavailable,
    UndoFailed,
    Internal,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub reason: Reason,
    pub message: String,
}

/// `refusal!(Halted, "…")` builds a [`Refusal`] for that reason.
macro_rules! refusal {
    ($reason:ident, $($argument:tt)*) => {
$crate::Refusal { reason: $crate::Reason::$reason, message: format!($($argument)*) }
};
}
pub(crate) use refusal;

impl Refusal {
    pub(crate) fn shutting_down() -> Self {
        refusal!(
            Unavailable,
            "the agent is shutting down; send the request again"
        )
    }
}

impl From<Invalid> for Refusal {
    fn from(invalid: Invalid) -> Self {
        Self {
            reason: Reason::Invalid,
            message: invalid.0,
        }
    }
}

impl From<faultd_primitives::Error> for Refusal {
    fn from(error: faultd_primitives::Error) -> Self {
        let reason = match error.kind {
            ErrorKind::Invalid => Reason::Invalid,
            ErrorKind::NotFound => Reason::TargetNotFound,
            ErrorKind::Forbidden => Reason::Policy,
            ErrorKind::Refused => Reason::TargetState,
            ErrorKind::Conflict => Reason::Conflict,
            ErrorKind::Unsupported => Reason::Unsupported,
            ErrorKind::Unavailable => Reason::Unavailable,
            ErrorKind::System => Reason::Internal,
        };
        Self {
            reason,
            message: error.message,
        }
    }
}

/// A refusal with its finer cause, where one is known.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{refusal}")]
pub(crate) struct Detailed {
    pub refusal: Refusal,
    pub detail: Detail,
}

impl<T: Into<Refusal>> From<T> for Detailed {
    fn from(refusal: T) -> Self {
        Self {
            refusal: refusal.into(),
            detail: Detail::Unspecified,
        }
    }
}
