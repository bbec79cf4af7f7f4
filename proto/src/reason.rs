//! The typed cause of a refusal, as it travels in a gRPC status.

use std::collections::HashMap;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::schema::short_name;
use crate::v1::{Detail, Reason};

const DOMAIN: &str = "faultd.io";
const DETAIL_KEY: &str = "detail";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cause {
    pub reason: Reason,
    pub detail: Detail,
}

impl Cause {
    pub fn new(reason: Reason, detail: Detail) -> Self {
        Self { reason, detail }
    }

    /// `None` if it was not an agent that answered. A name from a later release is `Unspecified`.
    pub fn of(status: &Status) -> Option<Self> {
        let info = status.get_details_error_info()?;
        let reason = Reason::from_str_name(&format!("REASON_{}", info.reason));
        let detail = info.metadata.get(DETAIL_KEY);
        let detail = detail.and_then(|name| Detail::from_str_name(&format!("DETAIL_{name}")));
        Some(Self::new(
            reason.unwrap_or_default(),
            detail.unwrap_or_default(),
        ))
    }

    pub fn status(self, message: String) -> Status {
        let mut metadata = HashMap::new();
        if self.detail != Detail::Unspecified {
            metadata.insert(
                DETAIL_KEY.into(),
                short_name(self.detail.as_str_name()).into(),
            );
        }
        let reason = short_name(self.reason.as_str_name());
        let details = ErrorDetails::with_error_info(reason, DOMAIN, metadata);
        Status::with_error_details(self.code(), message, details)
    }

    fn code(self) -> Code {
        match self.reason {
            Reason::InvalidRequest => Code::InvalidArgument,
            Reason::TargetNotFound | Reason::UnknownUid => Code::NotFound,
            Reason::UidReused => Code::AlreadyExists,
            Reason::Policy | Reason::Role => Code::PermissionDenied,
            Reason::Halted
            | Reason::StartByPassed
            | Reason::TargetState
            | Reason::Conflict
            | Reason::Unsupported => Code::FailedPrecondition,
            Reason::Limit => Code::ResourceExhausted,
            Reason::Journal | Reason::Unavailable | Reason::UndoFailed => Code::Unavailable,
            Reason::Internal | Reason::Unspecified => Code::Internal,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cause_travels_under_its_released_name() {
        let cause = Cause::new(Reason::TargetNotFound, Detail::NotInTarget);
        let status = cause.status("no".into());
        assert_eq!(status.code(), Code::NotFound);
        assert_eq!(
            status.get_details_error_info().unwrap().reason,
            "TARGET_NOT_FOUND"
        );
        assert_eq!(Cause::of(&status), Some(cause));
        assert_eq!(Cause::of(&Status::unavailable("no agent")), None);
    }
}
