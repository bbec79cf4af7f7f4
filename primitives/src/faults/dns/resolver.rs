//! The worker of a DNS fault.

use std::collections::BTreeSet;
use std::io;

use caps::Capability;
use serde::{Deserialize, Serialize};
use tokio::net::TcpStream;

use super::answerer::Answerer;
use super::rule::Rule;
use super::{tcp, udp};
use crate::Result;
use crate::fault::worker::{Job, Work};
use crate::intercept::diversion::{Diversion, Diverter};
use crate::intercept::{self, Dial, Interceptor, Session, Tally};
use crate::linux::netfilter::queue::Queue;
use crate::linux::netns::Netns;

#[derive(Serialize, Deserialize)]
pub struct Resolver {
    pub netns: Netns,
    pub table: String,
    pub rule: Rule,
    /// As nftables sees them, which is as the target does.
    pub spared_users: BTreeSet<u32>,
    pub over_tcp: Option<Diversion>,
}

impl Job for Resolver {
    type Report = Tally;
    /// The kernel takes no verdict on a packet without it.
    const KEEPS: &[Capability] = &[Capability::CAP_NET_ADMIN];

    fn set_up(mut self) -> Result<Work<Tally>> {
        self.netns.enter()?;
        let diverter = self.over_tcp.take().map(Diverter::attach).transpose()?;
        let answerer = Answerer::open()?;
        intercept::work(
            Resolving {
                job: self,
                answerer,
            },
            diverter,
        )
    }
}

struct Resolving {
    job: Resolver,
    answerer: Answerer,
}

impl Interceptor for Resolving {
    const STAYS_NETWORK_ADMIN: bool = true;

    fn begin(&self, session: &Session) -> Result<impl Future<Output = Result<()>>> {
        let queue = Queue::bind(udp::QUEUE_LENGTH)?;
        let table = udp::install(
            &self.job.table,
            &queue,
            &self.job.rule.action,
            &self.job.spared_users,
            session.time_left(),
        )?;
        Ok(udp::serve(
            queue,
            table,
            &self.answerer,
            &self.job.rule,
            session,
        ))
    }

    async fn relay(
        &self,
        client: &mut TcpStream,
        server: &mut TcpStream,
        redial: impl Dial,
        session: &Session,
    ) -> io::Result<()> {
        tcp::relay(client, server, redial, &self.job.rule, session).await
    }
}
