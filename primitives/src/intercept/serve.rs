//! The worker's event loop, on one thread.

use std::cell::Cell;
use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use caps::Capability;
use futures_util::future::try_join_all;
use rustix::process::{Resource, Rlimit};
use socket2::SockRef;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, watch};
use tokio::task::{LocalSet, spawn_local};
use tokio::time::{sleep, timeout};

use super::diversion::{Diverter, reset_open_connections};
use super::{Interceptor, Order, Session, Tally};
use crate::Result;
use crate::error::Doing;
use crate::fault::worker::{Progress, Reporter, Work};
use crate::linux::privileges;

/// With this many, new connections go past the proxy.
const MAX_CONNECTIONS: usize = 4096;

/// The worker is in no pod's cgroup, so this is what keeps a workload from making it fill the node.
const MAX_MEMORY_BYTES: u64 = 512 << 20;

/// How long requests in flight have to finish once the fault has ended.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(2);

/// A connection that was diverted just before the end may still be in its handshake.
const LAST_ARRIVALS: Duration = Duration::from_millis(50);

/// How long a client has to close its end too, and then how long once the fault has ended.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(30);
const LAST_BYTES: Duration = Duration::from_millis(200);

/// A port that the proxy has used is free again after a minute of TIME_WAIT.
const OUT_OF_PORTS_PAUSE: Duration = Duration::from_secs(60);

const ACCEPT_RETRY: Duration = Duration::from_millis(10);

/// What the worker's other thread has heard from the agent.
#[derive(Default)]
struct Orders {
    report: Notify,
    stop: Notify,
}

/// The rest of a job's `set_up`, which has entered the target's network.
pub fn work<I: Interceptor>(interceptor: I, diverter: Option<Diverter>) -> Result<Work<Tally>> {
    let limit = Rlimit {
        current: Some(MAX_MEMORY_BYTES),
        maximum: Some(MAX_MEMORY_BYTES),
    };
    rustix::process::setrlimit(Resource::Data, limit).doing("limit the worker's memory")?;
    let group = diverter.as_ref().map(|diverter| diverter.group);
    let orders = Arc::new(Orders::default());
    let (drained, is_drained) = mpsc::channel();

    let run = {
        let orders = orders.clone();
        move |reporter: &Reporter<Tally>| {
            let runtime = tokio::runtime::Builder::new_current_thread()
                .enable_all()
                .build();
            let server = Rc::new(Server {
                interceptor,
                diverter,
                session: Session::new(reporter.deadline),
                connections: watch::Sender::new(0),
            });
            let serving = server.run(reporter, &orders, drained);
            LocalSet::new().block_on(&runtime.doing("start the event loop")?, serving)
        }
    };
    let report = {
        let orders = orders.clone();
        move |Order::Report| {
            orders.report.notify_one();
            Ok(())
        }
    };
    let wind_down = move || {
        orders.stop.notify_one();
        let _ = is_drained.recv_timeout(DRAIN_TIMEOUT);
    };
    let mut work = Work::new(run)
        .listening(report)
        .winding_down(DRAIN_TIMEOUT, wind_down);
    if let Some(group) = group {
        work = work.in_group(group);
        work = work.using_bpf_maps()?;
    }
    Ok(work)
}

struct Server<I> {
    interceptor: I,
    diverter: Option<Diverter>,
    session: Session,
    connections: watch::Sender<usize>,
}

impl<I: Interceptor> Server<I> {
    /// Returns only if it fails.
    async fn run(
        self: Rc<Self>,
        reporter: &Reporter<Tally>,
        orders: &Orders,
        drained: mpsc::Sender<()>,
    ) -> Result<()> {
        let own_work = self.interceptor.begin(&self.session)?;
        let mut listeners = Vec::new();
        let mut resetting = None;
        if let Some(diverter) = &self.diverter {
            listeners = diverter.listeners()?;
            diverter.arm(self.session.deadline())?;
            resetting = Some(reset_open_connections(&diverter.diversion)?);
        }
        if !I::STAYS_NETWORK_ADMIN {
            privileges::give_up(Capability::CAP_NET_ADMIN)?;
        }

        let progress = Cell::new(Progress::Working);
        let settle = async {
            if let Some(resetting) = resetting {
                let count = resetting.await?;
                self.session.note(|tally| tally.reset_at_start = count);
            }
            progress.set(Progress::Settled);
            orders.report.notify_one();
            Ok(())
        };
        let finish = async {
            tokio::try_join!(own_work, self.end_and_drain(orders))?;
            self.publish(reporter, progress.get())?;
            // Nobody waits for it unless the worker is told to stop.
            let _ = drained.send(());
            Ok(())
        };
        let accepting = try_join_all(listeners.iter().map(|listener| self.accept(listener)));
        let reporting = self.keep_reporting(reporter, orders, &progress);
        tokio::try_join!(reporting, settle, finish, accepting)?;
        Ok(())
    }

    fn publish(&self, reporter: &Reporter<Tally>, progress: Progress) -> Result<()> {
        let mut tally = self.session.tally();
        if let Some(diverter) = &self.diverter {
            tally.from_node = diverter.spared_connections()?;
        }
        reporter.publish(progress, tally)
    }

    async fn keep_reporting(
        &self,
        reporter: &Reporter<Tally>,
        orders: &Orders,
        progress: &Cell<Progress>,
    ) -> Result<Infallible> {
        loop {
            self.publish(reporter, progress.get())?;
            orders.report.notified().await;
        }
    }

    async fn end_and_drain(&self, orders: &Orders) -> Result<()> {
        let _ = timeout(self.session.time_left(), orders.stop.notified()).await;
        self.session.end();
        // The drain may not finish in time to report.
        orders.report.notify_one();
        if let Some(diverter) = &self.diverter {
            diverter.disarm()?;
            sleep(LAST_ARRIVALS).await;
        }
        let mut connections = self.connections.subscribe();
        connections
            .wait_for(|count| *count == 0)
            .await
            .doing("count the connections")?;
        Ok(())
    }

    async fn accept(self: &Rc<Self>, listener: &TcpListener) -> Result<Infallible> {
        loop {
            let Ok((client, source)) = listener.accept().await else {
                sleep(ACCEPT_RETRY).await;
                continue;
            };
            self.session.note(|tally| tally.connections += 1);
            self.connections.send_modify(|count| *count += 1);
            if *self.connections.borrow() == MAX_CONNECTIONS {
                self.stand_aside()?;
            }
            spawn_local(self.clone().serve(client, source));
        }
    }

    /// Lets new connections go past the proxy.
    fn stand_aside(&self) -> Result<()> {
        self.session.note(|tally| tally.was_full = true);
        self.diverter.as_ref().map_or(Ok(()), Diverter::disarm)
    }

    fn step_in(&self) -> Result<()> {
        let has_room = *self.connections.borrow() < MAX_CONNECTIONS;
        match &self.diverter {
            Some(diverter) if has_room && !self.session.has_ended() => {
                diverter.arm(self.session.deadline())
            }
            _ => Ok(()),
        }
    }

    async fn serve(self: Rc<Self>, client: TcpStream, source: SocketAddr) -> Result<()> {
        // After a failure both ends have been reset, which is all that there is to do about it.
        let served = self.relay(client, source).await;
        self.connections.send_modify(|count| *count -= 1);
        if served.is_err_and(|error| error.kind() == io::ErrorKind::AddrNotAvailable) {
            self.stand_aside()?;
            sleep(OUT_OF_PORTS_PAUSE).await;
        } else if *self.connections.borrow() + 1 != MAX_CONNECTIONS {
            return Ok(());
        }
        self.step_in()
    }

    async fn relay(&self, mut client: TcpStream, source: SocketAddr) -> io::Result<()> {
        let Some(diverter) = &self.diverter else {
            return Ok(());
        };
        let destination = diverter.destination_of(&client)?;
        let dial = async || diverter.dial(source, destination).await;
        let mut server = dial().await?;
        self.interceptor
            .relay(&mut client, &mut server, dial, &self.session)
            .await?;
        SockRef::from(&server).set_linger(None)?;
        drop(server);

        // To close while the client still sends would reset it, and lose what it has yet to read.
        SockRef::from(&client).set_linger(None)?;
        client.shutdown().await?;
        let mut nowhere = tokio::io::sink();
        let last_moment = async {
            let _ = timeout(CLOSE_TIMEOUT, self.session.ended()).await;
            sleep(LAST_BYTES).await;
        };
        tokio::select! {
            biased;
            _ = Box::pin(tokio::io::copy(&mut client, &mut nowhere)) => {}
            () = last_moment => {}
        }
        Ok(())
    }
}
