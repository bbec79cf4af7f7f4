//! Refusals as gRPC statuses.

use faultd_proto::reason::Cause;
use faultd_proto::text::printable;
use faultd_proto::v1::{self, Detail};
use tonic::Status;

use crate::refusal::Detailed;
use crate::{Reason, Refusal};

/// A status travels in headers, twice, and clients limit those.
const MAX_MESSAGE_CHARS: usize = 1000;

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        Detailed {
            refusal,
            detail: Detail::Unspecified,
        }
        .into()
    }
}

impl From<Detailed> for Status {
    fn from(Detailed { refusal, detail }: Detailed) -> Self {
        let reason = match refusal.reason {
            Reason::Invalid => v1::Reason::InvalidRequest,
            Reason::TargetNotFound => v1::Reason::TargetNotFound,
            Reason::UnknownUid => v1::Reason::UnknownUid,
            Reason::UidReused => v1::Reason::UidReused,
            Reason::Policy => v1::Reason::Policy,
            Reason::Role => v1::Reason::Role,
            Reason::Halted => v1::Reason::Halted,
            Reason::TooLate => v1::Reason::StartByPassed,
            Reason::TargetState => v1::Reason::TargetState,
            Reason::Conflict => v1::Reason::Conflict,
            Reason::Unsupported => v1::Reason::Unsupported,
            Reason::Limit => v1::Reason::Limit,
            Reason::Journal => v1::Reason::Journal,
            Reason::Unavailable => v1::Reason::Unavailable,
            Reason::UndoFailed => v1::Reason::UndoFailed,
            Reason::Internal => v1::Reason::Internal,
        };
        let message = printable(&refusal.message)
            .chars()
            .take(MAX_MESSAGE_CHARS)
            .collect();
        Cause::new(reason, detail).status(message)
    }
}
