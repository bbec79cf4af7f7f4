//! The worker of an HTTP fault. It tells the protocols apart by their first bytes.

use std::io;
use std::time::{Duration, Instant};

use caps::Capability;
use serde::{Deserialize, Serialize};
use tokio::net::TcpStream;

use super::rule::Rule;
use super::{one, two};
use crate::Result;
use crate::fault::worker::{Job, Work};
use crate::intercept::diversion::{Diversion, Diverter};
use crate::intercept::{self, Dial, Interceptor, Session, Tally};
use crate::linux::netns::Netns;

const HTTP2_PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";

/// How long the rest of that may take, and how often to look. A peek cannot wait for more bytes.
const PREFACE_TIMEOUT: Duration = Duration::from_millis(500);
const PREFACE_INTERVAL: Duration = Duration::from_millis(2);

const TLS_HANDSHAKE: u8 = 22;
const SETTINGS_FRAME: u8 = 4;

#[derive(Serialize, Deserialize)]
pub struct Proxy {
    pub netns: Netns,
    pub diversion: Diversion,
    pub rule: Rule,
}

impl Job for Proxy {
    type Report = Tally;
    /// Only to reset the connections that are open. No thread that reads traffic has it.
    const KEEPS: &[Capability] = &[Capability::CAP_NET_ADMIN];

    fn set_up(self) -> Result<Work<Tally>> {
        self.netns.enter()?;
        let diverter = Diverter::attach(self.diversion)?;
        intercept::work(self.rule, Some(diverter))
    }
}

enum Protocol {
    /// Or else something that only its parser can tell from it.
    Http1,
    Http2,
    Tls,
    /// The server speaks first.
    Other,
}

impl Interceptor for Rule {
    const STAYS_NETWORK_ADMIN: bool = false;

    fn begin(&self, _session: &Session) -> Result<impl Future<Output = Result<()>>> {
        Ok(std::future::ready(Ok(())))
    }

    async fn relay(
        &self,
        client: &mut TcpStream,
        server: &mut TcpStream,
        redial: impl Dial,
        session: &Session,
    ) -> io::Result<()> {
        match protocol_of(client, server).await? {
            Protocol::Http1 => return one::relay(client, server, redial, self, session).await,
            // Boxed, so that every other connection does not carry its state.
            Protocol::Http2 => return Box::pin(two::relay(client, server, self, session)).await,
            Protocol::Tls => session.note(|tally| tally.tls += 1),
            Protocol::Other => session.note(|tally| tally.unknown += 1),
        }
        one::tunnel(client, server).await
    }
}

async fn protocol_of(client: &TcpStream, server: &TcpStream) -> io::Result<Protocol> {
    let mut greeting = [0; 9];
    tokio::select! {
        biased;
        protocol = clients_protocol(client) => protocol,
        length = server.peek(&mut greeting) => match greeting[..length?] {
            // An HTTP/2 server need not wait for its client.
            [0, _, _, SETTINGS_FRAME, 0, 0, 0, 0, 0] => clients_protocol(client).await,
            // It has closed a connection that was never used.
            [] => Ok(Protocol::Http1),
            _ => Ok(Protocol::Other),
        },
    }
}

async fn clients_protocol(client: &TcpStream) -> io::Result<Protocol> {
    let mut opening = [0; HTTP2_PREFACE.len()];
    let mut length = client.peek(&mut opening).await?;
    let start = Instant::now();
    while (1..HTTP2_PREFACE.len()).contains(&length)
        && HTTP2_PREFACE.starts_with(&opening[..length])
        && start.elapsed() < PREFACE_TIMEOUT
    {
        tokio::time::sleep(PREFACE_INTERVAL).await;
        length = client.peek(&mut opening).await?;
    }
    Ok(match &opening[..length] {
        HTTP2_PREFACE => Protocol::Http2,
        [TLS_HANDSHAKE, ..] => Protocol::Tls,
        _ => Protocol::Http1,
    })
}
