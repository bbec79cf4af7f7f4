//! Container runtimes: CRI for pods, and containerd's own API for what runs outside Kubernetes.

mod containerd;
mod cri;

use std::future::Future;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use faultd_proto::text::with_causes;
use tonic::transport::{Channel, Endpoint};

pub use self::containerd::{Containerd, Standalone};
pub use self::cri::{Container, Cri, Exit, Sandbox};
use crate::Result;
use crate::error::error;
use crate::linux::host;

/// The exit code of a container that got SIGKILL.
pub(crate) const KILLED: i32 = 137;

const CALL_TIMEOUT: Duration = Duration::from_secs(10);

/// A busy node's list of containers passes gRPC's default limit.
const MAX_REPLY_BYTES: usize = 16 << 20;

/// A socket on the node, or else in the agent's own filesystem.
fn find_socket(path: &Path) -> Option<PathBuf> {
    // `/var/run` is an absolute symlink, which would lead out of the node's root.
    let on_node = path
        .strip_prefix("/var/run")
        .map_or(path.to_owned(), |rest| Path::new("/run").join(rest));
    [host::reach(&on_node), path.to_owned()]
        .into_iter()
        .find(|candidate| {
            candidate
                .metadata()
                .is_ok_and(|metadata| metadata.file_type().is_socket())
        })
}

async fn connect(socket: &Path) -> Result<Channel> {
    let unreachable = |reason: String| {
        error!(
            Unavailable,
            "cannot reach the runtime at {}: {reason}; start it, or set --cri-endpoint",
            socket.display()
        )
    };
    let found = find_socket(socket).ok_or_else(|| unreachable("there is no such socket".into()))?;
    let endpoint = Endpoint::from_shared(format!("unix://{}", found.display()))
        .map_err(|reason| unreachable(reason.to_string()))?;
    match tokio::time::timeout(CALL_TIMEOUT, endpoint.connect()).await {
        Ok(connected) => connected.map_err(|reason| unreachable(with_causes(&reason))),
        Err(_) => Err(unreachable("it does not answer".into())),
    }
}

/// Makes one call. `None` means that the runtime does not know the object.
async fn call<T>(
    what: &str,
    extra_time: Duration,
    reply: impl Future<Output = Result<tonic::Response<T>, tonic::Status>>,
) -> Result<Option<T>> {
    let time_limit = CALL_TIMEOUT + extra_time;
    match tokio::time::timeout(time_limit, reply).await {
        Ok(Ok(reply)) => Ok(Some(reply.into_inner())),
        Ok(Err(status)) if status.code() == tonic::Code::NotFound => Ok(None),
        Ok(Err(status)) => Err(error!(
            Unavailable,
            "the runtime cannot {what}: {}; check that it is healthy",
            status.message()
        )),
        Err(_) => Err(error!(
            Unavailable,
            "the runtime did not {what} within {time_limit:?}; check that it is healthy"
        )),
    }
}
