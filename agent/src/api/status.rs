//! Refusals as gRPC statuses.

use faultd_proto::text::printable;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{Reason, Refusal};

/// A status travels in headers, twice, and clients limit those.
const MAX_MESSAGE_CHARS: usize = 1000;

impl From<Refusal> for Status {
    fn from(refusal: Refusal) -> Self {
        let (code, reason) = match refusal.reason {
            Reason::Invalid => (Code::InvalidArgument, "INVALID_REQUEST"),
            Reason::TargetNotFound => (Code::NotFound, "TARGET_NOT_FOUND"),
            Reason::UnknownUid => (Code::NotFound, "UNKNOWN_UID"),
            Reason::UidReused => (Code::AlreadyExists, "UID_REUSED"),
            Reason::Policy => (Code::PermissionDenied, "POLICY"),
            Reason::Role => (Code::PermissionDenied, "ROLE"),
            Reason::Halted => (Code::FailedPrecondition, "HALTED"),
            Reason::TooLate => (Code::FailedPrecondition, "START_BY_PASSED"),
            Reason::TargetState => (Code::FailedPrecondition, "TARGET_STATE"),
            Reason::Conflict => (Code::FailedPrecondition, "CONFLICT"),
            Reason::Unsupported => (Code::FailedPrecondition, "UNSUPPORTED"),
            Reason::Limit => (Code::ResourceExhausted, "LIMIT"),
            Reason::Journal => (Code::Unavailable, "JOURNAL"),
            Reason::Unavailable => (Code::Unavailable, "UNAVAILABLE"),
            Reason::UndoFailed => (Code::Unavailable, "UNDO_FAILED"),
            Reason::Internal => (Code::Internal, "INTERNAL"),
        };
        let message: String = printable(&refusal.message).chars().take(MAX_MESSAGE_CHARS).collect();
        Self::with_error_details(
            code,
            message,
            ErrorDetails::with_error_info(reason, "faultd.io", []),
        )
    }
}
