//! What the agent logs. Text from a request is escaped before it gets here.

mod non_blocking;

use faultd_proto::schema::short_name;
use faultd_proto::text::printable;
use faultd_proto::v1::{Experiment, State};

pub fn start(level: tracing::Level) {
    faultd_telemetry::start_logs(level, non_blocking::NonBlocking::new(std::io::stderr()));
}

pub fn state(record: &Experiment) {
    let uid = &record.uid;
    let fault = record.fault_name();
    let state = short_name(record.state().as_str_name());
    if !record.error.is_empty() {
        tracing::warn!(
            target: "faultd",
            uid,
            fault,
            state,
            error = printable(&record.error),
            "experiment has an error"
        );
    } else if record.state() == State::Ended {
        let outcome = short_name(record.outcome().as_str_name());
        let acted = short_name(record.acted().as_str_name());
        tracing::info!(
            target: "faultd",
            uid,
            fault,
            state,
            outcome,
            acted,
            cause = printable(&record.cause),
            "experiment ended"
        );
    } else {
        tracing::info!(target: "faultd", uid, fault, state, "experiment changed state");
    }
}

/// One line for each call that asks for a change, whatever comes of it.
pub fn audit(action: &str, caller: &str, uid: &str, request: &str, result: &str) {
    let cut = |text: &str| printable(&text.chars().take(1000).collect::<String>());
    tracing::info!(
        target: "audit",
        action,
        caller = cut(caller),
        uid = cut(uid),
        request = cut(request),
        result = cut(result),
        "audit"
    );
}
