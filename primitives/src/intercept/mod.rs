//! What the faults that read a workload's own traffic have in common: a worker in the target's
//! network that takes its connections, counts what it sees, and lets go in good order.

pub mod diversion;
mod serve;
mod session;

use std::io;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tokio::net::TcpStream;

use self::diversion::Diversion;
pub use self::serve::work;
pub use self::session::{Hit, Session, Tally};
use crate::fault::network_gone;
use crate::fault::worker::{Status, Worker};
use crate::linux::netns::Netns;
use crate::{Health, Result, clock};

/// A worker that takes longer to answer holds up traffic that the fault is not meant for.
const STALL_TIMEOUT: Duration = Duration::from_secs(3);

/// Connects to the server that a client asked for.
pub trait Dial: AsyncFn() -> io::Result<TcpStream> {}

impl<F: AsyncFn() -> io::Result<TcpStream>> Dial for F {}

pub trait Interceptor: 'static {
    /// Whether it needs CAP_NET_ADMIN once it has begun.
    const STAYS_NETWORK_ADMIN: bool;

    /// Starts what it does besides taking connections. The future lasts until that has wound down.
    fn begin(&self, session: &Session) -> Result<impl Future<Output = Result<()>>>;

    /// Serves one diverted connection. An error resets both of its ends. `redial` makes another
    /// connection to the server, which may close one on which a request is long in coming.
    fn relay(
        &self,
        client: &mut TcpStream,
        server: &mut TcpStream,
        redial: impl Dial,
        session: &Session,
    ) -> impl Future<Output = io::Result<()>>;
}

/// The one order that such a worker takes.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Order {
    Report,
}

/// The worker's counts as of now. Its answer also proves that traffic still flows through it.
pub fn read(
    netns: &Netns,
    worker: &Worker,
    diversion: Option<&Diversion>,
) -> Result<Status<Tally>> {
    if netns.open()?.is_none() {
        return Ok(Status::Over(network_gone()));
    }
    let asked = Instant::now();
    worker.tell(&Order::Report)?;
    let mut answer = None;
    clock::wait_until(STALL_TIMEOUT, || {
        answer = Some(worker.status::<Tally>()?).filter(|status| match status {
            Status::Running(_, report) => report.age().is_some_and(|age| age <= asked.elapsed()),
            Status::Over(_) => true,
        });
        Ok(answer.is_some())
    })?;

    let disturbed = |why: &str| Status::Over(Health::Disturbed(why.into()));
    Ok(match (answer, diversion) {
        (None, _) => disturbed("the worker has stopped answering; it is frozen or starved"),
        (Some(Status::Running(process, _)), Some(diversion))
            if !diversion::is_attached(process, diversion) =>
        {
            // A worker that has just died has none either.
            match worker.status()? {
                Status::Running(..) => disturbed("someone has detached its BPF programs"),
                over => over,
            }
        }
        (Some(status), _) => status,
    })
}
